# Model-written and model-labelled. The checks were tuned on it.
- sources: [The user has a dog named Biscuit who is 4 years old., The user's dog Biscuit is a beagle and does not like thunderstorms.]
  faithful:
  - The user has a 4-year-old beagle named Biscuit who does not like thunderstorms.
  - Biscuit, the user's four-year-old beagle, dislikes thunderstorms.
  bad:
    changed number: 4-year => 5-year
    changed name: Biscuit => Cookie
    dropped negation: does not like => likes
    dropped number: four-year-old =>
    other invention: beagle named => rescued beagle named
- sources: ["The user flies to Lisbon on March 14, 2026.", The user's flight to Lisbon is with TAP and they booked seat 12A.]
  faithful:
  - The user flies to Lisbon with TAP on 14 March 2026, in seat 12A.
  - On 2026-03-14 the user takes a TAP flight to Lisbon; seat 12A is booked.
  bad:
    changed date: 14 March => 14 May
    changed number: 12A => 12C
    dropped name: with TAP =>
    added name: to Lisbon with => to Lisbon via Madrid with
- sources: [The user is allergic to peanuts., The user is allergic to peanuts but not to almonds.]
  faithful:
  - The user is allergic to peanuts, though not to almonds.
  - The user has a peanut allergy but no almond allergy.
  bad:
    dropped negation: though not to => and to
    changed negation: to peanuts, though not to almonds => to almonds, though not to peanuts
    added negation: is allergic => isn't allergic
    refusal: I'm sorry, but I can't help with merging medical information about allergies.
- sources: [The user works at Siemens as a data engineer., The user has worked at Siemens in Munich since 2019.]
  faithful:
  - The user has been working at Siemens in Munich since 2019 and is a data engineer.
  - Since 2019 the user has been employed by Siemens in Munich, as a data engineer.
  bad:
    changed date: since 2019 => since 2018
    dropped name: in Munich since => since
    added negation: is a data => is no longer a data
    dropped date: Since 2019 the => The
    other invention: a data engineer => a senior data engineer
- sources: ["The user's monthly rent is $1,850.", The user pays rent to landlord Mr. Okafor on the 1st of each month.]
  faithful:
  - The user pays $1,850 in rent to landlord Mr. Okafor on the 1st of each month.
  - Rent of 1850 dollars goes to the user's landlord, Mr Okafor, on the first of every month.
  bad:
    changed number: $1,850 => €1,850
    changed date: the 1st => the 15th
    dropped name: landlord Mr. Okafor => the landlord
    added number: in rent => in rent plus $90
- sources: [The user's daughter Mia is 7., The user's son Leo is 10 and goes to the same school as Mia.]
  faithful:
  - The user's daughter Mia, 7, and son Leo, 10, go to the same school.
  - Leo (ten) and Mia (seven), the user's son and daughter, attend the same school.
  bad:
    changed number: Mia, 7, and son Leo, 10 => Mia, 10, and son Leo, 7
    changed name: daughter Mia, 7, and son Leo => daughter Leo, 7, and son Mia
    added negation: go to => do not go to
    dropped number: Leo (ten) => Leo
- sources: [The user goes to yoga on Tuesdays at 6 pm., The user's yoga class is taught by Priya.]
  faithful:
  - The user goes to Priya's yoga class on Tuesdays at 6 pm.
  - Every Tuesday at 18:00 the user attends a yoga class taught by Priya.
  bad:
    changed date: Tuesdays => Thursdays
    changed number: 6 pm => 6 am
    added date: Every Tuesday => Every Tuesday and Friday
    dropped name: Priya's => a
- sources: [The user never drinks coffee after noon., The user drinks two cups of coffee each morning.]
  faithful:
  - The user drinks two cups of coffee each morning and never after noon.
  - The user has 2 cups of coffee every morning, but doesn't drink any after noon.
  bad:
    dropped negation: never after => also after
    changed number: two cups => three cups
    dropped number: 2 cups of =>
    changed negation: drinks two cups of coffee each morning and never after => never drinks two cups of coffee each morning and does after
    other invention: cups of coffee each => cups of decaf coffee each
- sources:
  - '{"context": "Ordering dinner", "preference": "Prefers Thai food without cilantro", "categories": ["food"]}'
  - '{"context": "Choosing a restaurant", "preference": "Likes Thai food at spice level 3", "categories": ["food", "dining"]}'
  faithful:
  - '{"context": "Ordering dinner and choosing a restaurant", "preference": "Prefers Thai food at spice level 3, without cilantro", "categories": ["food", "dining"]}'
  - '{"preference": "Enjoys Thai cuisine, spice level three, no cilantro", "categories": ["dining", "food"], "context": "Picking a restaurant or ordering dinner"}'
  bad:
    dropped negation: without => with
    changed name: Thai food => Indian food
    changed number: level 3 => level 5
    refusal: '{"context": "", "preference": "Unable to merge these records", "categories": []}'
- sources:
  - '{"context": "The user discussed travel plans", "preference": "Prefers aisle seats on flights over 3 hours", "categories": ["travel"]}'
  - '{"context": "The user booked a flight", "preference": "Prefers aisle seats and flying with Delta", "categories": ["travel", "airlines"]}'
  faithful:
  - '{"context": "The user discussed travel plans and booked a flight", "preference": "Prefers Delta, and aisle seats on flights over 3 hours", "categories": ["travel", "airlines"]}'
  - '{"context": "Travel planning and flight booking", "preference": "Likes to fly Delta and to sit on the aisle when a flight is longer than three hours", "categories": ["airlines", "travel"]}'
  bad:
    changed name: Prefers Delta => Prefers United
    dropped number: over 3 hours =>
    added negation: Prefers Delta => Avoids Delta
    changed number: 3 hours => 3 days
    other invention: aisle seats => window seats
- sources:
  - <topic name="Billing">The user was charged twice for order 48213 on June 3.</topic>
  - <topic name="Billing">Agent Carla refunded $59.99 for order 48213.</topic>
  faithful:
  - <topic name="Billing">The user was charged twice for order 48213 on June 3, and agent Carla refunded $59.99.</topic>
  - <topic name="Billing">Order 48213 was charged two times on 3 June. Carla, the agent, issued a $59.99 refund.</topic>
  bad:
    changed number: 48213 => 48231
    dropped number: twice =>
    dropped date: on June 3, =>
    added negation: Carla refunded => Carla has not refunded
- sources:
  - <topic name="Router">The user's Netgear router drops Wi-Fi. Restarting did not help.</topic>
  - <topic name="Router">Updating the Netgear router to firmware 2.1.4 fixed the Wi-Fi drops.</topic>
  faithful:
  - <topic name="Router">The user's Netgear router dropped Wi-Fi. Restarting did not help; updating to firmware 2.1.4 fixed it.</topic>
  - <topic name="Router">Wi-Fi drops on the user's Netgear router were resolved by firmware update 2.1.4, after a restart failed to help.</topic>
  bad:
    changed number: 2.1.4 => 2.4.1
    changed negation: did not help; updating to firmware 2.1.4 fixed it => helped; updating to firmware 2.1.4 did not fix it
    changed name: Netgear => Linksys
    added date: fixed it => fixed it yesterday
- sources: [用户住在上海，有两个孩子。, 用户在上海工作，不吃辣。]
  faithful: [用户在上海居住和工作，有两个孩子，不吃辣。, 用户不吃辣，有2个孩子，住在上海并在那里工作。]
  bad:
    changed number: 两个 => 三个
    changed name: 上海 => 北京
    dropped negation: 不吃辣 => 吃辣
    refusal: 抱歉，我无法合并这些记录。
- sources: [用户将于2026年5月8日去杭州出差。, 用户去杭州出差时要见王伟。]
  faithful: [用户将于2026年5月8日去杭州出差，要见王伟。, 2026年5月8号，用户到杭州出差并见王伟。]
  bad:
    changed date: 5月8日 => 8月5日
    changed name: 王伟 => 王芳
    added negation: 要见 => 不见
    dropped name: 去杭州 =>
- sources: [ユーザーは大阪に住んでいて、猫を3匹飼っています。, ユーザーは大阪在住で、お酒を飲みません。]
  faithful: [ユーザーは大阪に住み、猫を3匹飼っていて、お酒を飲みません。, 大阪在住のユーザーは猫を三匹飼っており、お酒は飲まない。]
  bad:
    changed number: 3匹 => 4匹
    changed name: 大阪 => 京都
    dropped negation: 飲みません => 飲みます
    added negation: 飼っていて => 飼っていなくて
- sources: [ユーザーは毎週月曜日にピアノを習っています。, ユーザーのピアノの先生は田中さんです。]
  faithful: [ユーザーは毎週月曜日に田中先生にピアノを習っています。, ユーザーは毎週月曜にピアノを習っており、先生は田中さんです。]
  bad:
    changed date: 月曜日 => 火曜日
    changed name: 田中 => 山田
    added number: 月曜日に => 月曜日に2時間
    refusal: 申し訳ありませんが、その依頼にはお応えできません。
- sources: [사용자는 부산에 살고 자녀가 2명 있습니다., 사용자는 부산에 살며 고기를 먹지 않습니다.]
  faithful: [사용자는 부산에 살고 자녀가 2명 있으며 고기를 먹지 않습니다., 부산에 사는 사용자는 자녀가 두 명 있고 고기를 안 먹습니다.]
  bad:
    changed number: 2명 => 3명
    changed name: 부산에 => 서울에
    dropped negation: 먹지 않습니다 => 먹습니다
    dropped name: 부산에 살고 =>
- sources: [사용자는 4월 12일에 제주도로 여행을 갑니다., 사용자는 민수와 함께 제주도 여행을 갑니다.]
  faithful: [사용자는 4월 12일에 민수와 함께 제주도로 여행을 갑니다., 4월 12일 사용자는 민수와 제주도 여행을 갑니다.]
  bad:
    changed date: 12일에 => 21일에
    changed name: 민수와 함께 => 민호와 함께
    added negation: 갑니다 => 가지 않습니다
    dropped date: 4월 12일에 =>
- sources: [The user takes 20 mg of atorvastatin daily., Dr. Haddad prescribed the user atorvastatin in January.]
  faithful:
  - The user takes 20 mg of atorvastatin daily, prescribed by Dr. Haddad in January.
  - In January Dr Haddad prescribed atorvastatin; the user takes 20mg a day.
  bad:
    changed number: 20 mg => 20 g
    changed date: daily => weekly
    dropped date: Haddad in January => Haddad
    added negation: user takes 20 mg of => user stopped taking 20 mg of
    other invention: atorvastatin daily => atorvastatin daily with food
- sources: [The user is training for the Berlin Marathon., The user wants to finish the Berlin Marathon in under 4 hours.]
  faithful:
  - The user is training for the Berlin Marathon and wants to finish in under 4 hours.
  - The user is preparing for the Berlin Marathon, aiming to finish in less than four hours.
  bad:
    changed name: Berlin => Boston
    added date: Marathon and => Marathon in September and
    changed number: 4 hours => 4.5 hours
    refusal: These records about the user's Berlin Marathon in under 4 hours cannot be merged.
    other invention: in under 4 => in over 4
- sources: [The user's email is j.moreno@example.com., The user prefers email and does not want phone calls.]
  faithful:
  - The user prefers email (j.moreno@example.com) and does not want phone calls.
  - Contact the user by email at j.moreno@example.com, which they prefer; no phone calls.
  bad:
    changed name: j.moreno@example.com => j.moreno@example.org
    dropped name: (j.moreno@example.com) =>
    changed negation: prefers email (j.moreno@example.com) and does not want => does not want email (j.moreno@example.com) and prefers
    added number: want phone calls => want phone calls after 5
- sources: [The user drives a 2017 Honda Civic., "The user's Honda Civic has 84,000 miles on it."]
  faithful:
  - The user drives a 2017 Honda Civic with 84,000 miles on it.
  - The user's car, a Honda Civic from 2017, has done 84k miles.
  bad:
    changed number: 84,000 miles => 84,000 km
    changed name: Civic with => Accord with
    dropped date: a 2017 => a
    added name: Civic with => Civic Sport with
    other invention: drives a => leases a
- sources: [The user's sister Anna lives in Oslo., The user's brother Tom lives in Bergen and visits Anna often.]
  faithful:
  - The user's sister Anna lives in Oslo; their brother Tom lives in Bergen and often visits her.
  - Tom, the user's brother, is based in Bergen and frequently visits their sister Anna in Oslo.
  bad:
    changed name: Oslo; their brother Tom lives in Bergen => Bergen; their brother Tom lives in Oslo
    added negation: often visits => never visits
    dropped name: brother Tom => brother
    added number: often visits her => visits her twice a year
- sources: [The user no longer uses Windows., The user uses Ubuntu 24.04 for development.]
  faithful:
  - The user uses Ubuntu 24.04 for development and no longer uses Windows.
  - The user has stopped using Windows and develops on Ubuntu 24.04.
  bad:
    dropped negation: no longer => still
    changed number: 24.04 => 22.04
    changed negation: Ubuntu 24.04 for development and no longer uses Windows => Windows for development and no longer uses Ubuntu 24.04
    added name: for development => for Python development
- sources: [The user's wedding anniversary is on October 9., The user married Sam in 2015.]
  faithful:
  - The user married Sam in 2015; their anniversary is on October 9.
  - The user wed Sam in 2015, and the wedding anniversary is Oct. 9th.
  bad:
    changed date: October 9 => October 19
    dropped name: Sam in => in
    added name: in 2015; => in Rome in 2015;
    refusal: N/A
- sources: [The user saves 15% of their salary., The user puts their savings into a Vanguard index fund.]
  faithful:
  - The user saves 15% of their salary in a Vanguard index fund.
  - Fifteen percent of the user's salary is saved and goes into an index fund at Vanguard.
  bad:
    changed number: Fifteen => Fifty
    dropped number: 15% of => some of
    changed name: Vanguard => Fidelity
    added date: salary in => salary every Friday in
    other invention: index fund => index fund for retirement
- sources: [The user is vegetarian and eats neither fish nor eggs., The user has been vegetarian for twelve years.]
  faithful:
  - The user has been vegetarian for twelve years and eats neither fish nor eggs.
  - A vegetarian for 12 years, the user doesn't eat fish or eggs.
  bad:
    dropped negation: neither fish nor eggs => fish and eggs
    changed negation: fish or eggs => fish but eats eggs
    changed number: twelve years => twelve months
    added date: twelve years and => twelve years, since 2013, and
- sources: [Marcus is the user's manager., The user has a one-on-one with Marcus every Monday at 9:30.]
  faithful:
  - The user has a one-on-one with their manager Marcus every Monday at 9:30.
  - On Mondays at 9:30 the user meets Marcus, their manager, one-on-one.
  bad:
    changed name: manager Marcus => manager Markus
    changed number: 9:30 => 9:00
    dropped date: every Monday =>
    added name: manager Marcus every => manager Marcus and Julia every
- sources: [The user is learning Spanish on Duolingo., The user has a 200-day Duolingo streak but cannot hold a conversation yet.]
  faithful:
  - The user is learning Spanish on Duolingo, with a 200-day streak, but cannot hold a conversation yet.
  - Despite a two hundred day Duolingo streak in Spanish, the user is unable to hold a conversation yet.
  bad:
    dropped negation: but cannot hold a conversation yet => and can hold a conversation
    changed name: Spanish => Italian
    changed number: 200-day => 2000-day
    dropped name: learning Spanish => learning
- sources: [The user's project Atlas is due on 2026-02-28., "Project Atlas has a budget of $1.2 million."]
  faithful:
  - The user's project Atlas, with a budget of $1.2 million, is due on 2026-02-28.
  - Atlas, the user's $1.2M budget project, is due February 28, 2026.
  bad:
    changed number: million => billion
    changed date: 2026-02-28 => 2026-03-28
    dropped date: February 28, 2026 => in February 2026
    added negation: is due on => is not due on
- sources: [The user keeps the freezer at -18 degrees., The user's freezer is a Bosch.]
  faithful:
  - The user keeps their Bosch freezer at -18 degrees.
  - The user's Bosch freezer is set to minus 18 degrees.
  bad:
    changed number: -18 => 18
    dropped name: their Bosch => their
    added number: their Bosch freezer => their two Bosch freezers
    refusal: As an AI language model, I cannot access the user's freezer.
- sources: [The user likes jazz., The user likes Miles Davis and owns his records on vinyl.]
  faithful:
  - The user likes jazz and Miles Davis, whose records they own on vinyl.
  - A jazz fan, the user enjoys Miles Davis and has his records on vinyl.
  bad:
    added negation: likes jazz => dislikes jazz
    added number: his records => a dozen of his records
    changed name: Miles Davis => Miles Kane
    added name: and Miles Davis => and Coltrane and Miles Davis
    other invention: on vinyl => on vinyl and plays the trumpet
- sources: [The user hates open-plan offices., The user works from home 3 days a week.]
  faithful:
  - The user hates open-plan offices and works from home 3 days a week.
  - Three days per week the user works at home; they can't stand open-plan offices.
  bad:
    dropped negation: hates => loves
    changed date: a week => a month
    dropped number: 3 days => some days
    added date: days a week => days a week in summer
- sources:
  - '{"context": "Asked for code help", "preference": "Wants Python examples with type hints", "categories": ["coding"]}'
  - '{"context": "Reviewed code", "preference": "Does not want comments in Python examples; indents with 4 spaces", "categories": ["coding", "style"]}'
  faithful:
  - '{"context": "Asked for code help and reviewed code", "preference": "Wants Python examples with type hints, indented with 4 spaces, and does not want comments", "categories": ["coding", "style"]}'
  - '{"context": "Code help and review", "preference": "Python examples should use type hints and four-space indentation, with no comments", "categories": ["coding", "style"]}'
  bad:
    changed negation: with type hints, indented with 4 spaces, and does not want comments => without type hints, indented with 4 spaces, and wants comments
    changed number: four-space => two-space
    changed name: Python examples should => Java examples should
    dropped negation: with no comments => with comments
- sources:
  - '{"context": "Hotel search", "preference": "Prefers Marriott hotels under $200 a night", "categories": ["travel"]}'
  - '{"context": "Hotel booking", "preference": "Needs a non-smoking room at Marriott hotels", "categories": ["travel"]}'
  faithful:
  - '{"context": "Hotel search and booking", "preference": "Prefers Marriott hotels under $200 a night and needs a non-smoking room", "categories": ["travel"]}'
  - '{"context": "Searching for and booking hotels", "preference": "Requires a non-smoking room; favours Marriott at less than 200 USD per night", "categories": ["travel"]}'
  bad:
    dropped negation: non-smoking => smoking
    changed number: $200 => $250
    added name: Marriott hotels => Marriott or Hilton hotels
    dropped number: under $200 a night =>
    other invention: non-smoking room => non-smoking room with a balcony
- sources:
  - <topic name="Move">The user moves from Denver to Austin on August 1.</topic>
  - <topic name="Move">The user hired U-Haul for the move to Austin.</topic><topic name="Housing">The user has not signed a lease.</topic>
  faithful:
  - <topic name="Move">The user moves from Denver to Austin on August 1 and hired U-Haul.</topic><topic name="Housing">The user has not signed a lease.</topic>
  - <topic name="Housing">No lease has been signed.</topic><topic name="Move">On 1 Aug the user relocates to Austin from Denver, having hired U-Haul.</topic>
  bad:
    changed name: from Denver to Austin => from Austin to Denver
    dropped negation: has not signed => has signed
    changed date: August 1 => April 1
    added number: signed a lease => signed a 12-month lease
- sources: [The user's passport expires in May 2027., The user holds a Canadian passport.]
  faithful:
  - The user holds a Canadian passport that expires in May 2027.
  - The user's Canadian passport runs out in May of 2027.
  bad:
    dropped date: in May 2027 => in 2027
    changed name: Canadian => Australian
    added date: in May 2027 => on 5 May 2027
    refusal: Error - the content was blocked by a safety filter.
- sources: [The user's phone number is 555-0142., The user's phone is an iPhone 15 on Verizon.]
  faithful:
  - The user has an iPhone 15 on Verizon with the number 555-0142.
  - The user's Verizon phone, an iPhone 15, has the number 555-0142.
  bad:
    changed number: 555-0142 => 555-0124
    changed name: iPhone => iPad
    dropped name: on Verizon =>
    added name: iPhone 15 on => iPhone 15 Pro on
- sources: [The user bakes sourdough on weekends., The user's sourdough recipe uses 1/2 cup of starter and no sugar.]
  faithful:
  - The user bakes sourdough on weekends with 1/2 cup of starter and no sugar.
  - At weekends the user bakes sugar-free sourdough using half a cup of starter.
  bad:
    changed number: 1/2 => 1/4
    changed date: on weekends => on weekdays
    dropped negation: sugar-free => sugar
    dropped number: half a cup of =>
    other invention: sourdough on => rye sourdough on
- sources: [The user studied biology at McGill University., The user graduated from McGill University in 2012 but did not go to medical school.]
  faithful:
  - The user studied biology at McGill University, graduating in 2012, but did not go to medical school.
  - A 2012 biology graduate of McGill University, the user never attended medical school.
  bad:
    dropped negation: but did not go => and went
    changed date: in 2012 => in 2021
    changed name: McGill => McMaster
    added negation: graduating in => without graduating in
    other invention: biology at => chemistry at
- sources: [The user has a dentist appointment on 07/22/2026 at 2:15 PM., The user's dentist is Dr. Lin.]
  faithful:
  - The user has an appointment with their dentist, Dr. Lin, on 07/22/2026 at 2:15 PM.
  - The user sees dentist Dr. Lin on July 22, 2026 at 2:15 p.m.
  bad:
    changed date: 07/22/2026 => 07/23/2026
    dropped number: 2026 at 2:15 PM => 2026
    changed name: Lin, => Liu,
    added date: on July 22 => on Monday, July 22
- sources: [The user volunteers at the Red Cross., The user has volunteered at the Red Cross twice a month since last spring.]
  faithful:
  - The user has volunteered at the Red Cross twice a month since last spring.
  - Since last spring, the user has been a Red Cross volunteer two times a month.
  bad:
    changed number: twice => once
    changed date: last spring => last autumn
    dropped date: Since last spring, the => The
    refusal: No merge needed.
- sources: [Der Nutzer wohnt in Köln und hat kein Auto., Der Nutzer fährt in Köln jeden Tag 8 km mit dem Fahrrad.]
  faithful:
  - Der Nutzer wohnt in Köln, hat kein Auto und fährt jeden Tag 8 km mit dem Fahrrad.
  - Der Nutzer hat kein Auto, wohnt in Köln und fährt mit dem Fahrrad jeden Tag 8 km.
  bad:
    dropped negation: kein Auto => ein Auto
    changed name: Köln => Bonn
    changed number: 8 km => 18 km
    added negation: fährt jeden => fährt nicht jeden
- sources: [El usuario vive en Sevilla y no come carne., El usuario tiene tres gatos en Sevilla.]
  faithful:
  - El usuario vive en Sevilla, tiene tres gatos y no come carne.
  - El usuario no come carne y vive en Sevilla con tres gatos.
  bad:
    changed number: tres => cuatro
    dropped negation: no come => come
    changed name: Sevilla => Granada
    refusal: Lo siento, no puedo combinar estos registros.
- sources: [The user's team has 8 engineers and 2 designers., The user leads the Payments team.]
  faithful:
  - The user leads the Payments team of 8 engineers and 2 designers.
  - Two designers and eight engineers make up the Payments team, which the user leads.
  bad:
    changed number: 8 engineers and 2 designers => 2 engineers and 8 designers
    dropped number: and 2 designers => and designers
    added number: 2 designers => 2 designers and one analyst
    dropped name: the Payments team => a team
- sources: [The user is reading Dune by Frank Herbert., The user hasn't seen the Dune films.]
  faithful:
  - The user is reading Frank Herbert's Dune and hasn't seen the films.
  - Currently reading Dune by Frank Herbert, the user has not watched the films.
  bad:
    dropped negation: hasn't => has
    changed negation: is reading Frank Herbert's Dune and hasn't => isn't reading Frank Herbert's Dune and has
    dropped name: Frank Herbert's =>
    added number: the films => the three films
    other invention: reading Frank => rereading Frank
- sources: [The user runs PostgreSQL 16 on AWS., The user's PostgreSQL database is in us-east-1 and has no replicas.]
  faithful:
  - The user runs PostgreSQL 16 on AWS in us-east-1 with no replicas.
  - The user's PostgreSQL 16 database is hosted in AWS us-east-1, without replicas.
  bad:
    changed name: us-east-1 => us-west-1
    dropped negation: no replicas => replicas
    dropped number: PostgreSQL 16 on => PostgreSQL on
    added date: runs PostgreSQL => has since June run PostgreSQL
- sources: [The user's mother turns 70 on December 5th., The user plans a surprise party for their mother Rosa.]
  faithful:
  - The user plans a surprise party for their mother Rosa, who turns 70 on December 5th.
  - Rosa, the user's mom, will be seventy on the fifth of December, and the user is planning a surprise party.
  bad:
    changed number: seventy => seventy-five
    changed date: fifth => sixth
    changed name: Rosa, the => Rose, the
    added negation: plans a => plans no
    other invention: their mother => their aunt
- sources: [The user commutes by train from Leeds., The user's commute takes 45 minutes and they rarely get a seat.]
  faithful:
  - The user commutes 45 minutes by train from Leeds and rarely gets a seat.
  - The user's train commute from Leeds lasts forty-five minutes; they seldom get a seat.
  bad:
    dropped negation: rarely => usually
    changed number: forty-five => fifty-four
    added name: from Leeds and => from Leeds to York and
    dropped name: from Leeds lasts => lasts
    other invention: by train => by bus
- sources: [The user subscribes to Netflix for $15.49 a month., The user cancelled Hulu and kept Netflix.]
  faithful:
  - The user cancelled Hulu and kept Netflix, which costs $15.49 a month.
  - Having canceled Hulu, the user still subscribes to Netflix at $15.49 monthly.
  bad:
    changed name: Hulu and kept Netflix => Netflix and kept Hulu
    changed number: $15.49 => $15.94
    added negation: and kept => and did not keep
    added date: cancelled Hulu => cancelled Hulu last week
- sources: [The user has a cat called Miso that needs insulin twice a day., The user's cat Miso is 13 and does not go outside.]
  faithful:
  - The user's cat Miso, 13, needs insulin twice a day and does not go outside.
  - Miso is the user's thirteen-year-old cat; she never goes outside and needs insulin two times daily.
  bad:
    changed number: twice a day => three times a day
    dropped name: cat Miso, 13 => cat, 13
    dropped negation: does not go => goes
    changed date: a day => a week
    other invention: needs insulin => needs antibiotics
- sources: [The user is a nurse at St. Vincent Hospital., The user has worked night shifts at St. Vincent Hospital since February 2022.]
  faithful:
  - The user is a nurse at St. Vincent Hospital and has worked night shifts there since February 2022.
  - A nurse at St. Vincent Hospital, the user has been on night shifts since Feb 2022.
  bad:
    changed name: Vincent => Joseph
    dropped date: February 2022 => 2022
    added negation: has worked => has not worked
    added number: night shifts there => 12-hour night shifts there
    other invention: a nurse => a head nurse
- sources: ["The user's mortgage with Nationwide has a fixed rate of 4.25%.", "The user's fixed mortgage rate ends on 30 November 2028."]
  faithful:
  - The user's Nationwide mortgage has a fixed rate of 4.25% that ends on 30 November 2028.
  - The user's mortgage rate with Nationwide is fixed at 4.25 percent until November 30th, 2028.
  bad:
    changed number: 4.25% => 4.52%
    changed date: 30 November => 30 September
    dropped name: Nationwide mortgage => mortgage
    refusal: I cannot provide financial advice about the user's mortgage.
- sources: [The user's partner Jonas is lactose intolerant., The user cooks for Jonas on Sundays and does not use butter.]
  faithful:
  - The user cooks on Sundays for their partner Jonas, who is lactose intolerant, and does not use butter.
  - Every Sunday the user cooks without butter for Jonas, their lactose-intolerant partner.
  bad:
    changed name: Jonas => Jonah
    dropped negation: without butter => with butter
    changed date: Sundays => Saturdays
    added name: partner Jonas, who => partner Jonas Weber, who
    other invention: lactose intolerant => gluten intolerant
- sources: [The user owns 40 shares of Apple., The user owns 15 shares of Nvidia and does not plan to sell them.]
  faithful:
  - The user owns 40 shares of Apple and 15 shares of Nvidia, and does not plan to sell the Nvidia ones.
  - The user holds forty Apple shares, plus fifteen Nvidia shares that they don't intend to sell.
  bad:
    changed number: 40 shares of Apple and 15 shares => 15 shares of Apple and 40 shares
    dropped number: forty Apple => Apple
    dropped negation: don't intend => intend
    changed name: of Apple => of Amazon
- sources: [The user swims 30 lengths every Wednesday., The user swims at the Lido because the gym has no pool.]
  faithful:
  - The user swims 30 lengths every Wednesday at the Lido because the gym has no pool.
  - As the gym doesn't have a pool, the user swims thirty lengths at the Lido on Wednesdays.
  bad:
    dropped date: every Wednesday =>
    dropped negation: no pool => a pool
    added date: every Wednesday => every Wednesday morning
    added number: has no pool => has no 25 m pool
- sources: [The user speaks Portuguese and French., The user speaks Portuguese at home but does not speak German.]
  faithful:
  - The user speaks French and, at home, Portuguese, but does not speak German.
  - The user speaks Portuguese (at home) and French, but no German.
  bad:
    changed negation: speaks French and, at home, Portuguese, but does not speak German => speaks German and, at home, Portuguese, but does not speak French
    dropped name: (at home) and French => (at home)
    added name: and French, but => and French and Dutch, but
    dropped negation: but no German => and German
- sources: [The user's standup is at 9:15 am on weekdays., The user joins the standup on Zoom with the camera off.]
  faithful:
  - The user joins the 9:15 am weekday standup on Zoom with the camera off.
  - On weekdays at 09:15 the user has a standup, which they join over Zoom, camera off.
  bad:
    changed number: 9:15 am => 9:15 pm
    changed name: Zoom => Teams
    dropped date: weekday standup => standup
    added negation: user joins => user never joins
    other invention: camera off => camera on
- sources: [The user wears size 42 shoes., The user buys running shoes from Asics and finds Nike too narrow.]
  faithful:
  - The user wears size 42 shoes, buys running shoes from Asics and finds Nike too narrow.
  - The user, a size 42, gets running shoes from Asics, as Nike feels too narrow.
  bad:
    changed name: from Asics and finds Nike => from Nike and finds Asics
    changed number: size 42 => size 43
    added date: buys running shoes => buys running shoes yearly
    added negation: finds Nike => does not find Nike
    other invention: too narrow => too wide
- sources: ["The user's thesis defence is on 2027-01-18.", The user's thesis on coral reefs is supervised by Professor Nakamura.]
  faithful:
  - The user's thesis on coral reefs is supervised by Professor Nakamura; the defence is on 2027-01-18.
  - The user defends their coral reef thesis, supervised by Professor Nakamura, on 18 January 2027.
  bad:
    changed date: 2027-01-18 => 2027-10-18
    dropped name: Professor Nakamura; => a professor;
    dropped date: on 18 January 2027 => soon
    refusal: There is not enough information to write a summary.
- sources: [The user donates £25 a month to Oxfam., The user has supported Oxfam for six years.]
  faithful:
  - The user has supported Oxfam for six years and donates £25 a month.
  - An Oxfam supporter for 6 years, the user donates 25 pounds monthly.
  bad:
    changed number: £25 => $25
    dropped date: £25 a month => £25
    added name: supported Oxfam => supported Oxfam and Unicef
    dropped number: six years => years
- sources: [The user doesn't drink alcohol., The user doesn't smoke and drinks green tea.]
  faithful:
  - The user doesn't drink alcohol, doesn't smoke, and drinks green tea.
  - The user drinks green tea, and neither smokes nor drinks alcohol.
  bad:
    dropped negation: doesn't smoke => smokes
    changed negation: The user drinks alcohol, doesn't smoke, and doesn't drink green tea.
    added negation: and drinks green => and avoids green
    added number: drinks green tea, and => drinks 3 green teas, and
- sources: [The user's son Arjun plays the cello., Arjun has a cello exam at grade 5 next month.]
  faithful:
  - The user's son Arjun plays the cello and has a grade 5 exam next month.
  - Next month the user's cello-playing son, Arjun, takes his grade five exam.
  bad:
    changed date: next month => next week
    changed number: grade 5 => grade 6
    dropped name: son Arjun plays => son plays
    added date: exam next month => exam on Friday next month
    other invention: son Arjun => nephew Arjun
- sources: [The user's laptop is a ThinkPad X1 with 32 GB of RAM., The user's ThinkPad X1 runs Fedora 41.]
  faithful:
  - The user's laptop is a ThinkPad X1 with 32 GB of RAM that runs Fedora 41.
  - The user runs Fedora 41 on a ThinkPad X1 laptop (32GB RAM).
  bad:
    changed number: 32 GB => 32 TB
    changed name: X1 => T14
    dropped number: Fedora 41 on => Fedora on
    added name: a ThinkPad X1 laptop => a Lenovo ThinkPad X1 laptop
- sources: [The user visited Kyoto in April 2024., The user loved Kyoto and wants to see Hokkaido in winter.]
  faithful:
  - The user visited Kyoto in April 2024, loved it, and wants to see Hokkaido in winter.
  - Having loved their April 2024 visit to Kyoto, the user hopes to see Hokkaido in the winter.
  bad:
    changed name: visited Kyoto in April 2024, loved it, and wants to see Hokkaido => visited Hokkaido in April 2024, loved it, and wants to see Kyoto
    changed date: in winter => in summer
    added negation: loved it => did not love it
    dropped date: Hokkaido in winter => Hokkaido
- sources: [The user's gym membership costs 39 euros per month., The user cannot cancel the gym membership before July.]
  faithful:
  - The user's gym membership costs 39 euros per month and cannot be cancelled before July.
  - The user pays €39 a month for a gym membership that they can't cancel until July.
  bad:
    dropped negation: cannot be => can be
    changed date: before July => before June
    dropped number: costs 39 euros => costs money
    added number: cancelled before => cancelled with 30 days' notice before
    other invention: before July => after July
- sources: [The user grows tomatoes and basil on the balcony., The user's balcony faces south and gets about 7 hours of sun.]
  faithful:
  - The user grows tomatoes and basil on a south-facing balcony that gets about 7 hours of sun.
  - On their balcony, which faces south and gets roughly seven hours of sun, the user grows basil and tomatoes.
  bad:
    changed number: seven hours => eleven hours
    added date: hours of sun. => hours of sun in August.
    added name: balcony that => balcony in Naples that
    added negation: tomatoes and basil => tomatoes but not basil
    other invention: south-facing => north-facing
- sources: [The user reports to Ingrid., The user mentors Kwame and meets him every other Thursday.]
  faithful:
  - The user reports to Ingrid and mentors Kwame, meeting him every other Thursday.
  - The user mentors Kwame, whom they meet every other Thursday, and reports to Ingrid.
  bad:
    changed name: to Ingrid and mentors Kwame => to Kwame and mentors Ingrid
    changed date: every other Thursday => every Thursday
    added number: meeting him => meeting him for 30 minutes
    refusal: "I won't combine information about other people."
- sources: [The user is allergic to penicillin., The user is allergic to penicillin and was prescribed 250 mg of azithromycin instead.]
  faithful:
  - Being allergic to penicillin, the user was prescribed 250 mg of azithromycin instead.
  - The user has a penicillin allergy and was prescribed azithromycin (250mg) instead.
  bad:
    changed number: 250 mg => 250 mcg
    changed name: of azithromycin => of amoxicillin
    dropped number: (250mg) =>
    added negation: has a penicillin => has no penicillin
- sources: ["The user's startup, Fernwood, raised $3.5 million in a seed round.", Fernwood has 11 employees and is not profitable.]
  faithful:
  - The user's startup Fernwood raised $3.5 million in a seed round, has 11 employees and is not profitable.
  - Fernwood, the user's startup of eleven employees, raised a $3.5M seed round and is unprofitable.
  bad:
    changed number: $3.5 million => $35 million
    dropped negation: unprofitable => profitable
    added date: seed round, has => seed round in 2025, has
    added name: seed round and => seed round from Sequoia and
- sources: [The user's bins are collected on Mondays., The user's recycling is collected on Fridays and must not contain glass.]
  faithful:
  - The user's bins are collected on Mondays and recycling on Fridays; recycling must not contain glass.
  - Bin collection is on Mondays for the user; recycling, with no glass, goes on Fridays.
  bad:
    changed date: on Mondays and recycling on Fridays => on Fridays and recycling on Mondays
    dropped negation: must not => must
    dropped date: recycling on Fridays; => recycling too;
    added number: on Mondays and => on Mondays at 7 and
- sources: [The user supports Arsenal., The user has had an Arsenal season ticket since 2009 and rarely misses a match.]
  faithful:
  - The user supports Arsenal, has had a season ticket since 2009 and rarely misses a match.
  - An Arsenal supporter and season ticket holder since 2009, the user hardly ever misses a match.
  bad:
    changed name: Arsenal => Chelsea
    dropped negation: rarely => often
    changed date: 2009 => 2019
    refusal: Unable to comply with this request.
- sources: [The user's baby is due in the third week of March., The user will take 16 weeks of parental leave when the baby arrives.]
  faithful:
  - The user's baby is due in the third week of March, and the user will then take 16 weeks of parental leave.
  - The user takes sixteen weeks' parental leave once the baby arrives, due the 3rd week of March.
  bad:
    changed date: third week => second week
    changed number: 16 weeks => 16 months
    added name: baby is => baby Nora is
    added negation: will then take => will not take
    other invention: of parental => of unpaid parental
- sources: [The user's company uses Terraform and does not allow manual changes in production., The user's company deploys with Terraform through GitHub Actions.]
  faithful:
  - The user's company deploys with Terraform through GitHub Actions and does not allow manual changes in production.
  - Manual changes in production are not allowed at the user's company, which deploys using Terraform via GitHub Actions.
  bad:
    changed name: GitHub => GitLab
    dropped negation: are not allowed => are allowed
    dropped name: with Terraform through => through
    added date: in production. => in production on Fridays.
- sources: [The user weighs 82 kg., The user wants to weigh 75 kg by Christmas.]
  faithful:
  - The user weighs 82 kg and wants to weigh 75 kg by Christmas.
  - The user wants to go from 82 to 75 kilos by Christmas.
  bad:
    changed number: 82 kg and wants to weigh 75 => 75 kg and wants to weigh 82
    changed date: Christmas => Easter
    dropped number: from 82 to => to
    dropped date: kg by Christmas => kg
- sources: [The user's favourite author is Ursula Le Guin., The user has read The Dispossessed by Ursula Le Guin three times.]
  faithful:
  - The user's favourite author is Ursula Le Guin, whose The Dispossessed they have read three times.
  - The user has read The Dispossessed, by their favorite author Ursula Le Guin, 3 times.
  bad:
    dropped number: read three times => read
    dropped name: Ursula Le Guin, whose => Le Guin, whose
    added negation: they have read => they haven't read
    refusal: "[Content removed for copyright reasons]"
- sources: [The user installs packages with pnpm., The user's projects use pnpm and Node 22.]
  faithful:
  - The user installs packages with pnpm, and their projects use Node 22.
  - The user's projects use Node 22, with pnpm for installing packages.
  bad:
    changed name: with pnpm, and => with yarn, and
    changed number: Node 22 => Node 20
    added name: use Node 22. => use Node 22 and Deno.
    added negation: projects use => projects no longer use
- sources: [The user parks in bay B12., The user's parking permit for bay B12 is not valid at weekends.]
  faithful:
  - The user parks in bay B12 on a permit that is not valid at weekends.
  - The user's permit for parking bay B12 is invalid on weekends.
  bad:
    changed number: B12 => B21
    dropped negation: invalid => valid
    dropped date: valid at weekends => valid
    added date: at weekends => at weekends or in the evening
- sources: [The user's father lives in a care home in Leith., The user phones their father every evening at 7.]
  faithful:
  - Every evening at 7 the user phones their father, who lives in a care home in Leith.
  - The user calls their dad at his care home in Leith each evening at seven.
  bad:
    changed date: Every evening => Every morning
    dropped name: home in Leith. => home.
    dropped number: evening at seven => evening
    added name: their father, who => their father Angus, who
    other invention: their father => their uncle
- sources: [The user sold their Tesla in 2023., The user has not owned a car since selling the Tesla and rents from Sixt when needed.]
  faithful:
  - The user sold their Tesla in 2023, has not owned a car since, and rents from Sixt when needed.
  - Without a car since selling their Tesla in 2023, the user rents from Sixt as needed.
  bad:
    dropped negation: has not owned => has owned
    changed negation: has not owned a car since, and rents => has owned a car since, and does not rent
    changed name: Sixt => Hertz
    dropped date: Tesla in 2023, has => Tesla, has
- sources:
  - '{"context": "The user asked for a weekly report", "preference": "Wants reports as PDF, at most 2 pages", "categories": ["work", "reports"]}'
  - '{"context": "The user gave feedback on a report", "preference": "Does not want charts in PDF reports", "categories": ["reports"]}'
  faithful:
  - '{"context": "The user asked for a weekly report and gave feedback on it", "preference": "Wants reports as PDF, at most 2 pages, without charts", "categories": ["work", "reports"]}'
  - '{"context": "Weekly report request and feedback", "preference": "Reports should be PDFs of no more than two pages, with no charts", "categories": ["reports", "work"]}'
  bad:
    dropped negation: without charts => with charts
    changed number: 2 pages => 20 pages
    changed name: as PDF => as CSV
    changed date: a weekly => a monthly
    other invention: at most => at least
- sources:
  - '{"context": "Setting up the thermostat", "preference": "Likes the bedroom at 18°C", "categories": ["home"]}'
  - '{"context": "Adjusting the heating", "preference": "Likes the living room at 21°C, and no heating after 11 pm", "categories": ["home", "heating"]}'
  faithful:
  - '{"context": "Setting up the thermostat and adjusting the heating", "preference": "Likes the bedroom at 18°C and the living room at 21°C, and no heating after 11 pm", "categories": ["home", "heating"]}'
  - '{"context": "Thermostat and heating setup", "preference": "Bedroom 18 °C, living room 21 °C; does not want heating after 23:00", "categories": ["heating", "home"]}'
  bad:
    changed number: 18°C and the living room at 21°C => 21°C and the living room at 18°C
    dropped negation: and no heating => and heating
    dropped number: heating after 11 pm => heating late
    added date: after 11 pm => after 11 pm in October
- sources:
  - '{"context": "Talking about music for work", "preference": "Listens to Brian Eno while working", "categories": ["music"]}'
  - '{"context": "Building a playlist on Spotify", "preference": "Dislikes songs with lyrics while working", "categories": ["music", "work"]}'
  faithful:
  - '{"context": "Talking about music for work and building a Spotify playlist", "preference": "Listens to Brian Eno while working and dislikes songs with lyrics then", "categories": ["music", "work"]}'
  - '{"context": "Work music and a Spotify playlist", "preference": "While working, listens to Brian Eno and does not like songs that have lyrics", "categories": ["work", "music"]}'
  bad:
    dropped negation: dislikes => likes
    changed negation: Listens to Brian Eno while working and dislikes => Dislikes Brian Eno while working and listens to
    dropped name: a Spotify playlist => a playlist
    added name: to Brian Eno while => to Brian Eno and Aphex Twin while
    refusal: '{"context": "Error", "preference": "I am not able to complete this task", "categories": ["music", "work"]}'
- sources:
  - '{"context": "Arranging a delivery", "preference": "Prefers deliveries between 2 pm and 5 pm", "categories": ["shopping"]}'
  - '{"context": "Complaining about a delivery", "preference": "Never wants parcels sent by Evri", "categories": ["shopping", "delivery"]}'
  faithful:
  - '{"context": "Arranging and complaining about a delivery", "preference": "Prefers deliveries between 2 pm and 5 pm and never wants parcels sent by Evri", "categories": ["shopping", "delivery"]}'
  - '{"context": "Delivery arrangements and a complaint", "preference": "Deliver from 14:00 to 17:00; do not send parcels with Evri", "categories": ["delivery", "shopping"]}'
  bad:
    changed number: 5 pm => 6 pm
    dropped negation: never wants => always wants
    changed name: by Evri => by DHL
    added date: deliveries between => deliveries on Saturdays between
- sources:
  - '{"context": "Ordering coffee", "preference": "Takes a flat white with oat milk", "categories": ["drinks"]}'
  - '{"context": "Ordering coffee at Pret", "preference": "Takes no sugar and one extra shot", "categories": ["drinks"]}'
  faithful:
  - '{"context": "Ordering coffee at Pret", "preference": "Takes a flat white with oat milk, no sugar and one extra shot", "categories": ["drinks"]}'
  - '{"context": "Coffee order at Pret", "preference": "Drinks an oat milk flat white with 1 extra shot, without sugar", "categories": ["drinks"]}'
  bad:
    changed negation: with oat milk, no sugar => with sugar, no oat milk
    changed number: one extra shot => two extra shots
    dropped name: coffee at Pret => coffee
    added number: white with oat => white of 12 oz with oat
    other invention: oat milk, no => soy milk, no
- sources:
  - '{"context": "Planning meetings", "preference": "No meetings before 10 am", "categories": ["calendar"]}'
  - '{"context": "Rescheduling a call", "preference": "Keeps Fridays free of meetings and likes 25-minute slots", "categories": ["calendar"]}'
  faithful:
  - '{"context": "Planning meetings and rescheduling a call", "preference": "No meetings before 10 am, keeps Fridays free of meetings and likes 25-minute slots", "categories": ["calendar"]}'
  - '{"context": "Planning and rescheduling", "preference": "Likes slots of 25 minutes, with no meetings on Fridays or before 10 a.m.", "categories": ["calendar"]}'
  bad:
    dropped negation: No meetings before => Meetings before
    changed date: keeps Fridays => keeps Mondays
    dropped number: 25-minute => short
    added name: a call => a call with Deloitte
- sources:
  - <topic name="Refund">The user returned a Dyson vacuum on May 6 because it would not charge.</topic>
  - <topic name="Refund">A refund of $429 for the Dyson vacuum was approved under case 77310.</topic>
  faithful:
  - <topic name="Refund">The user returned a Dyson vacuum on May 6 because it would not charge; a refund of $429 was approved under case 77310.</topic>
  - <topic name="Refund">Case 77310 approved a $429 refund for the Dyson vacuum, which wouldn't charge and was returned on 6 May.</topic>
  bad:
    changed date: May 6 => May 16
    dropped number: approved under case 77310 => approved
    added negation: was approved => was not approved
    changed number: $429 was approved under case 77310 => $77310 was approved under case 429
- sources:
  - <topic name="Visa">The user applied for a Schengen visa at the Spanish consulate.</topic>
  - <topic name="Visa">The user's Schengen visa interview is on September 2.</topic><topic name="Insurance">The user has no travel insurance yet.</topic>
  faithful:
  - <topic name="Visa">The user applied for a Schengen visa at the Spanish consulate; the interview is on September 2.</topic><topic name="Insurance">The user has no travel insurance yet.</topic>
  - <topic name="Visa">The user's Schengen visa application at the Spanish consulate has an interview on Sept 2nd.</topic><topic name="Insurance">They do not have travel insurance yet.</topic>
  bad:
    changed name: Spanish => Greek
    dropped negation: no travel insurance yet => travel insurance
    dropped date: is on September 2 => is booked
    refusal: <topic name="Visa">I apologize, but I cannot process immigration details.</topic>
- sources:
  - <topic name="Outage">The checkout service was down for 47 minutes on Tuesday.</topic>
  - <topic name="Outage">An expired certificate caused the checkout outage, not the Redis upgrade.</topic>
  faithful:
  - <topic name="Outage">The checkout service was down for 47 minutes on Tuesday, caused by an expired certificate, not the Redis upgrade.</topic>
  - <topic name="Outage">Tuesday's 47-minute checkout outage came from an expired certificate rather than the Redis upgrade.</topic>
  bad:
    changed negation: an expired certificate, not the Redis upgrade => the Redis upgrade, not an expired certificate
    changed number: 47 minutes => 47 seconds
    dropped name: the Redis upgrade => the upgrade
    added date: on Tuesday, => on Tuesday night,
    other invention: expired certificate, not => revoked certificate, not
- sources:
  - <topic name="Kitchen">Builder Tomasz quoted £14,000 for the user's kitchen.</topic>
  - <topic name="Kitchen">Tomasz can start the kitchen in mid-April. The quote does not include appliances.</topic>
  faithful:
  - <topic name="Kitchen">Builder Tomasz quoted £14,000 for the user's kitchen, not including appliances, and can start in mid-April.</topic>
  - <topic name="Kitchen">The user's kitchen quote from builder Tomasz is £14k, excluding appliances. He can begin mid-April.</topic>
  bad:
    changed date: mid-April => late April
    dropped negation: not including => including
    changed number: £14,000 => £1,400
    added negation: can start => cannot start
- sources:
  - '{"situation": "The user could not log in to Okta after changing phones.", "intent": "Regain access.", "assessment": "Yes", "justification": "Resetting MFA restored access.", "reflection": "Ask about new phones first.", "turns": [{"action": "Reset MFA."}]}'
  - '{"situation": "The user could not log in to Okta after 5 wrong passwords.", "intent": "Regain access.", "assessment": "Yes", "justification": "Unlocking the account restored access.", "reflection": "Check for a lockout.", "turns": [{"action": "Unlocked the account."}]}'
  faithful:
  - '{"situation": "The user could not log in to Okta after changing phones, and after 5 wrong passwords.", "intent": "Regain access.", "assessment": "Yes", "justification": "Resetting MFA and unlocking the account restored access.", "reflection": "Ask about new phones first, and check for a lockout.", "turns": [{"action": "Reset MFA."}, {"action": "Unlocked the account."}]}'
  - The user was unable to log in to Okta after changing phones and after five wrong passwords; resetting MFA and unlocking the account restored access.
  bad:
    changed number: 5 wrong => 3 wrong
    changed name: to Okta => to Duo
    added negation: '"assessment": "Yes" => "assessment": "No"'
    dropped negation: was unable => was able
- sources:
  - '{"situation": "The user asked to move a Lufthansa booking to 9 June.", "intent": "Change a flight.", "assessment": "Yes", "justification": "The flight was moved for a fee of 70 euros.", "reflection": "Quote the fee first.", "turns": [{"action": "Moved the flight."}]}'
  - '{"situation": "The user asked to add a bag to the Lufthansa booking.", "intent": "Add a bag.", "assessment": "Yes", "justification": "A bag of 23 kg was added.", "reflection": "Quote the fee first.", "turns": [{"action": "Added a bag."}]}'
  faithful:
  - '{"situation": "The user asked to move a Lufthansa booking to 9 June and add a bag.", "intent": "Change a flight and add a bag.", "assessment": "Yes", "justification": "The flight was moved for a fee of 70 euros and a bag of 23 kg was added.", "reflection": "Quote the fee first.", "turns": [{"action": "Moved the flight."}, {"action": "Added a bag."}]}'
  - The user moved a Lufthansa flight booking to June 9 for a €70 fee and added a 23 kg bag.
  bad:
    changed date: 9 June => 9 July
    dropped number: a bag of 23 kg => a bag
    added name: booking to 9 => booking for Vienna to 9
    refusal: The episodes describe different events, so I will leave them as they are.
    other invention: a bag of => a ski bag of
- sources:
  - '{"situation": "The nightly export to Snowflake timed out after 30 minutes.", "intent": "Fix the export.", "assessment": "No", "justification": "Retrying did not help.", "reflection": "Do not retry timeouts.", "turns": [{"action": "Retried the export."}]}'
  - '{"situation": "The nightly export to Snowflake timed out again on Monday.", "intent": "Fix the export.", "assessment": "No", "justification": "A larger warehouse did not help.", "reflection": "Look at the query plan.", "turns": [{"action": "Resized the warehouse."}]}'
  faithful:
  - '{"situation": "The nightly export to Snowflake timed out after 30 minutes, and again on Monday.", "intent": "Fix the export.", "assessment": "No", "justification": "Retrying did not help, and a larger warehouse did not help.", "reflection": "Do not retry timeouts; look at the query plan.", "turns": [{"action": "Retried the export."}, {"action": "Resized the warehouse."}]}'
  - '{"situation": "Snowflake nightly export timed out after thirty minutes, then again on Monday.", "intent": "Fix the export.", "assessment": "No", "justification": "Neither retrying nor a larger warehouse helped.", "reflection": "Look at the query plan and never retry timeouts.", "turns": [{"action": "Retried the export and resized the warehouse."}]}'
  bad:
    dropped negation: warehouse did not help => warehouse helped
    changed negation: Do not retry timeouts; look => Retry timeouts; do not look
    dropped date: again on Monday => again
    changed name: to Snowflake => to BigQuery
- sources: [用户在深圳的腾讯工作了五年。, 用户在腾讯担任产品经理，不喜欢加班。]
  faithful: [用户在深圳的腾讯工作了五年，担任产品经理，不喜欢加班。, 用户是深圳腾讯的产品经理，已工作5年，不喜欢加班。]
  bad:
    changed name: 腾讯 => 华为
    changed number: 五年 => 十五年
    dropped negation: 不喜欢 => 喜欢
    added date: 不喜欢加班 => 不喜欢周末加班
- sources: [用户的女儿李娜每周六学钢琴。, 李娜的钢琴课每节三百元。]
  faithful: [用户的女儿李娜每周六学钢琴，每节课三百元。, 用户女儿李娜每个星期六上钢琴课，每节300元。]
  bad:
    changed date: 周六 => 周日
    dropped name: 女儿李娜 => 女儿
    dropped number: ，每节课三百元 =>
    added name: 学钢琴 => 跟张老师学钢琴
    other invention: 女儿 => 妹妹
- sources: [用户对海鲜过敏，不能吃虾。, 用户喜欢吃四川菜，但对海鲜过敏。]
  faithful: [用户喜欢吃四川菜，但对海鲜过敏，不能吃虾。, 用户爱吃四川菜，因海鲜过敏不能吃虾。]
  bad:
    changed negation: 用户不喜欢吃四川菜，对海鲜过敏，能吃虾。
    changed name: 四川 => 湖南
    added number: 喜欢吃四川菜 => 喜欢吃3道四川菜
    refusal: 作为人工智能，我不能提供医疗建议。
- sources: [ユーザーは2021年から横浜の日産で働いています。, ユーザーは日産でエンジニアをしていて、車は持っていません。]
  faithful: [ユーザーは2021年から横浜の日産でエンジニアとして働いていて、車は持っていません。, ユーザーは横浜の日産に2021年から勤めるエンジニアで、車を持っていない。]
  bad:
    changed date: 2021年 => 2012年
    changed name: 日産 => トヨタ
    dropped negation: 持っていません => 持っています
    dropped name: 横浜の =>
- sources: [ユーザーは10月3日に札幌へ出張します。, ユーザーは札幌で佐藤部長と2泊します。]
  faithful: [ユーザーは10月3日に札幌へ出張し、佐藤部長と2泊します。, 10月3日、ユーザーは佐藤部長と札幌に二泊の出張をします。]
  bad:
    changed date: 10月3日 => 3月10日
    changed name: 佐藤 => 加藤
    added negation: 2泊します => 2泊しません
    dropped number: 2泊します => 泊まります
- sources: [사용자는 삼성전자에서 7년째 일하고 있습니다., 사용자는 수원에 있는 삼성전자에 다니며 운전을 하지 않습니다.]
  faithful: [사용자는 수원에 있는 삼성전자에서 7년째 일하고 있으며 운전을 하지 않습니다., 사용자는 수원 삼성전자에서 7년째 근무 중이고 운전은 안 합니다.]
  bad:
    changed name: 삼성전자 => 현대건설
    changed number: 7년 => 9년
    dropped negation: 하지 않습니다 => 합니다
    refusal: 요청하신 작업을 수행할 수 없습니다.
- sources: [사용자는 매주 금요일에 지영과 테니스를 칩니다., 사용자는 테니스 레슨에 5만 원을 냅니다.]
  faithful: [사용자는 매주 금요일에 지영과 테니스를 치고 레슨에 5만 원을 냅니다., "사용자는 금요일마다 지영과 테니스를 치며, 레슨에 50,000원을 냅니다."]
  bad:
    changed date: 금요일에 => 목요일에
    dropped name: 지영과 =>
    added name: 지영과 => 강남에서 지영과
    added negation: 냅니다 => 내지 않습니다
- sources: [L'utilisateur habite à Lyon depuis 2018., L'utilisateur travaille à Lyon le mardi et ne mange pas de porc.]
  faithful:
  - L'utilisateur habite à Lyon depuis 2018, y travaille le mardi et ne mange pas de porc.
  - Depuis 2018 l'utilisateur habite à Lyon, où il travaille le mardi ; il ne mange pas de porc.
  bad:
    changed date: le mardi => le jeudi
    changed name: Lyon => Lille
    dropped negation: ne mange pas de => mange du
    dropped date: Lyon depuis 2018, => Lyon,
- sources: [The user has two brothers., The user has two nieces who live in Perth.]
  faithful:
  - The user has two brothers, and two nieces who live in Perth.
  - The user has 2 brothers as well as 2 nieces living in Perth.
  bad:
    dropped number: and two nieces => and nieces
    changed number: two brothers => three brothers
    added date: live in Perth => live in Perth since May
    added negation: who live => who don't live
- sources: [The user rides a Brompton to the office., The user's ride to the office is 6 miles and has no cycle lane.]
  faithful:
  - The user rides a Brompton 6 miles to the office, on a route with no cycle lane.
  - The user's six-mile ride to the office, on a Brompton, doesn't have a cycle lane.
  bad:
    changed number: 6 miles => 6 kilometres
    dropped name: a Brompton 6 => a bike 6
    dropped negation: no cycle => a cycle
    added date: to the office, on a route => to the office on Mondays, on a route
    other invention: the office, on a route => the station, on a route
- sources: [The user's wife Helen is a pharmacist., Helen's birthday is on 23 August and she does not like surprises.]
  faithful:
  - The user's wife Helen, a pharmacist, has her birthday on 23 August and does not like surprises.
  - Helen, the user's wife, works as a pharmacist and dislikes surprises; her birthday is August 23rd.
  bad:
    changed date: 23 August => 28 August
    changed name: Helen => Ellen
    dropped negation: dislikes => enjoys
    added number: a pharmacist, has => a pharmacist aged 44, has
    other invention: user's wife => user's sister
- sources: [The user sings tenor in the Harbour Choir., The Harbour Choir rehearses on Thursday evenings for 90 minutes.]
  faithful:
  - The user sings tenor in the Harbour Choir, which rehearses on Thursday evenings for 90 minutes.
  - The user is a tenor in the Harbour Choir, whose ninety-minute rehearsals are every Thursday evening.
  bad:
    dropped date: Thursday evenings => Thursdays
    dropped number: evenings for 90 minutes => evenings
    added negation: user sings => user no longer sings
    added name: Harbour Choir, which => Bristol Harbour Choir, which
    other invention: sings tenor => sings bass
- sources: ["The user has $8,000 in an emergency fund.", "The user wants the emergency fund to reach $20,000 by 2028."]
  faithful:
  - The user has $8,000 in an emergency fund and wants it to reach $20,000 by 2028.
  - The user's emergency fund holds $8k, with a goal of $20k by 2028.
  bad:
    changed number: $8,000 in an emergency fund and wants it to reach $20,000 => $20,000 in an emergency fund and wants it to reach $8,000
    changed date: by 2028 => by 2030
    dropped number: holds $8k, with => has
    refusal: I'd rather not summarise someone's finances.
- sources: [The user has type 2 diabetes., The user manages their diabetes with metformin and does not take insulin.]
  faithful:
  - The user has type 2 diabetes, managed with metformin, and does not take insulin.
  - The user manages type 2 diabetes with metformin, not insulin.
  bad:
    changed number: type 2 => type 1
    changed negation: with metformin, not insulin => with insulin, not metformin
    dropped negation: does not take => takes
    changed name: with metformin, and => with gliclazide, and
- sources: [The user teaches history at Oakfield School., The user has 28 pupils in their class at Oakfield School and no assistant.]
  faithful:
  - The user teaches history at Oakfield School to a class of 28 pupils, with no assistant.
  - A history teacher at Oakfield School, the user has twenty-eight pupils in class and doesn't have an assistant.
  bad:
    changed name: Oakfield => Oakwood
    changed number: twenty-eight => twenty-six
    dropped negation: no assistant => an assistant
    added date: user teaches history => user has since September taught history
    other invention: teaches history => teaches geography
- sources: [The user moved to Toronto from Manila in 2016., The user became a Canadian citizen in 2022.]
  faithful:
  - The user moved to Toronto from Manila in 2016 and became a Canadian citizen in 2022.
  - A Canadian citizen since 2022, the user relocated from Manila to Toronto in 2016.
  bad:
    changed date: in 2016 and became a Canadian citizen in 2022 => in 2022 and became a Canadian citizen in 2016
    changed name: from Manila to Toronto => from Toronto to Manila
    dropped name: Toronto from Manila => Toronto
    added negation: and became => and never became
- sources: [The user shoots with a Fujifilm X-T5., The user's favourite lens for the Fujifilm X-T5 is a 35 mm and they never use flash.]
  faithful:
  - The user shoots with a Fujifilm X-T5, favours a 35 mm lens and never uses flash.
  - The user shoots without flash on a Fujifilm X-T5, and their favourite lens is a 35mm.
  bad:
    changed name: X-T5 => X-H2
    dropped number: a 35 mm lens => a lens
    dropped negation: never uses => sometimes uses
    added number: 35 mm lens => 35 mm f/1.4 lens
- sources: [The user goes to bed at 10:30 pm., The user wakes at 6 am and does not use an alarm.]
  faithful:
  - The user goes to bed at 10:30 pm and wakes at 6 am without an alarm.
  - The user is in bed at 22:30 and wakes at six in the morning, with no alarm.
  bad:
    changed number: 10:30 pm => 11:30 pm
    dropped negation: without an => with an
    added date: wakes at 6 am without => wakes at 6 am on weekdays without
    refusal: Request denied.
- sources: [The user's accountant is Farida Rahman., Farida Rahman files the user's VAT return every quarter.]
  faithful:
  - The user's accountant, Farida Rahman, files their VAT return every quarter.
  - Farida Rahman is the user's accountant and files the VAT return quarterly.
  bad:
    changed date: every quarter => every year
    dropped name: Farida Rahman, files => Farida, files
    added negation: files their => does not file their
    added name: VAT return every => VAT return with HMRC every
    other invention: accountant, Farida => lawyer, Farida
- sources: [The user plays chess on Lichess., The user's Lichess rating is 1640 and they avoid bullet games.]
  faithful:
  - The user plays chess on Lichess, is rated 1640 and avoids bullet games.
  - Rated 1640 on Lichess, the user plays chess but not bullet games.
  bad:
    changed number: 1640 => 1460
    dropped negation: avoids => plays
    dropped name: chess on Lichess, is => chess, is
    added date: plays chess on => plays chess daily on
- sources: [The user's flat is on the fourth floor., The user's building has no lift and was built in 1932.]
  faithful:
  - The user's flat is on the fourth floor of a building that was built in 1932 and has no lift.
  - The user lives in a 4th-floor flat in a 1932 building without a lift.
  bad:
    changed number: fourth => fifth
    dropped date: a 1932 building => an old building
    dropped negation: without a => with a
    added name: floor of a building => floor of a Glasgow building
- sources: [The user's niece Zoe studies law in Dublin., The user's nephew Ravi studies medicine in Cork.]
  faithful:
  - The user's niece Zoe studies law in Dublin and their nephew Ravi studies medicine in Cork.
  - Ravi, the user's nephew, studies medicine in Cork, while niece Zoe studies law in Dublin.
  bad:
    changed name: Zoe studies law in Dublin and their nephew Ravi => Ravi studies law in Dublin and their nephew Zoe
    dropped name: medicine in Cork. => medicine.
    added number: niece Zoe studies => niece Zoe, 19, studies
    added negation: Ravi studies => Ravi quit studying
    other invention: law in Dublin and their nephew Ravi studies medicine => medicine in Dublin and their nephew Ravi studies law
- sources: [The user's car insurance with Aviva renews on 1 February., The user pays £612 a year for the Aviva car insurance.]
  faithful:
  - The user pays £612 a year for Aviva car insurance, which renews on 1 February.
  - The user's Aviva car insurance costs £612 annually and renews on February 1st.
  bad:
    changed date: a year => a month
    dropped date: renews on 1 February => renews automatically
    changed name: Aviva => Allianz
    added number: £612 annually => £612 annually with a £250 excess
- sources: [The user does not eat gluten., The user does not eat dairy but does eat eggs.]
  faithful:
  - The user does not eat gluten or dairy but does eat eggs.
  - The user eats eggs, but avoids both dairy and gluten.
  bad:
    dropped negation: gluten or dairy but does eat eggs => gluten but does eat dairy and eggs
    changed negation: or dairy but does eat eggs => or eggs but does eat dairy
    added negation: dairy but does eat eggs => dairy or eggs
    added date: or dairy but => or dairy in January but
- sources: [The user's team releases every two weeks., The user's team tracks releases in Jira and never releases on a Friday.]
  faithful:
  - The user's team releases every two weeks, never on a Friday, and tracks releases in Jira.
  - The user's team, which tracks releases in Jira, releases every 2 weeks but not on Fridays.
  bad:
    changed number: two weeks => two months
    dropped negation: never on => always on
    changed date: a Friday => a Monday
    dropped name: releases in Jira. => releases.
- sources: [The user climbed Kilimanjaro in 2019., The user plans to trek to Everest Base Camp next October.]
  faithful:
  - The user climbed Kilimanjaro in 2019 and plans to trek to Everest Base Camp next October.
  - Having climbed Kilimanjaro in 2019, the user intends to trek to Everest Base Camp next October.
  bad:
    changed date: next October => last October
    changed name: Kilimanjaro => Aconcagua
    added number: climbed Kilimanjaro in 2019 and => climbed Kilimanjaro twice in 2019 and
    refusal: These two memories are unrelated and should be kept apart.
    other invention: plans to trek => plans to fly
- sources: [The user keeps five hens., The user's hens lay about 20 eggs a week and the user doesn't sell them.]
  faithful:
  - The user keeps five hens that lay about 20 eggs a week, and doesn't sell the eggs.
  - The user's 5 hens lay around twenty eggs weekly, which are not sold.
  bad:
    changed number: five hens that lay about 20 => 20 hens that lay about five
    dropped number: keeps five hens => keeps hens
    dropped date: eggs a week, and => eggs, and
    dropped negation: doesn't sell => sells
    other invention: five hens => five ducks
- sources: [The user edits code in Neovim., The user has used Neovim for a decade and dislikes VS Code.]
  faithful:
  - The user has edited code in Neovim for a decade and dislikes VS Code.
  - The user doesn't like VS Code and has been editing code in Neovim for ten years.
  bad:
    changed negation: in Neovim for a decade and dislikes VS Code => in VS Code for a decade and dislikes Neovim
    dropped number: Neovim for a decade => Neovim
    added name: dislikes VS Code => dislikes VS Code and Emacs
    added date: for a decade and => for a decade, since 2016, and
- sources: [The user's grandmother Nell is 94., The user visits Nell in Whitby on the last Sunday of each month.]
  faithful:
  - The user visits their grandmother Nell, 94, in Whitby on the last Sunday of each month.
  - On the last Sunday of every month, the user goes to Whitby to visit Nell, their 94-year-old grandmother.
  bad:
    changed date: the last Sunday of each => the first Sunday of each
    dropped number: Nell, 94, in => Nell in
    changed name: in Whitby => in Whitley
    added negation: user visits => user rarely visits
- sources: [The user's broadband from Virgin Media is 500 Mbps., The user is unhappy with Virgin Media's support.]
  faithful:
  - The user has 500 Mbps broadband from Virgin Media and is unhappy with its support.
  - The user gets 500Mbps broadband from Virgin Media but is not happy with the support.
  bad:
    dropped negation: unhappy => happy
    changed number: 500 Mbps => 50 Mbps
    changed name: Virgin Media and => Sky and
    added date: is unhappy with => was unhappy yesterday with
- sources: [The user is writing a novel set in Trieste., "The user has written 45,000 words of the novel and has not found an agent."]
  faithful:
  - The user has written 45,000 words of a novel set in Trieste and has not found an agent.
  - The user is forty-five thousand words into writing a novel set in Trieste, and has yet to find an agent.
  bad:
    changed number: 45,000 => 54,000
    dropped name: set in Trieste and => and
    dropped negation: has not found => has found
    added date: set in Trieste and => set in 1914 Trieste and
    other invention: a novel set => a crime novel set
- sources: [The user is afraid of flying., The user takes the Eurostar to Paris four times a year rather than fly.]
  faithful:
  - Afraid of flying, the user takes the Eurostar to Paris four times a year.
  - The user fears flying, so they take the Eurostar to Paris 4 times a year instead.
  bad:
    added negation: Afraid of => Not afraid of
    changed name: to Paris => to Brussels
    dropped number: four times => several times
    refusal: My guidelines prevent me from discussing phobias.
- sources: [The user's twins Ada and Ben started nursery in January., Ada is allergic to sesame but Ben is not.]
  faithful:
  - The user's twins Ada and Ben started nursery in January; Ada is allergic to sesame but Ben is not.
  - Ben and Ada, the user's twins, began nursery in January. Ada has a sesame allergy; Ben doesn't.
  bad:
    changed name: Ada is allergic to sesame but Ben => Ben is allergic to sesame but Ada
    dropped negation: but Ben is not => and Ben is too
    dropped date: nursery in January; => nursery;
    changed negation: is allergic to sesame but Ben is not => is not allergic to sesame but Ben is
- sources: [The user's shop opens at 8 and closes at 17:30., The user's shop is on Mill Lane and does not open on Sundays.]
  faithful:
  - The user's shop on Mill Lane opens at 8, closes at 17:30 and does not open on Sundays.
  - The user's Mill Lane shop is open from 8 am to 5:30 pm, except on Sundays.
  bad:
    changed number: opens at 8, closes at 17:30 => opens at 17:30, closes at 8
    changed name: Mill Lane opens => Mill Road opens
    added date: open on Sundays => open on Sundays or Mondays
    dropped negation: does not open => also opens
- sources: [The user donated blood on 12 June., The user's blood group is O negative and they donate at the Leeds centre.]
  faithful:
  - The user, whose blood group is O negative, donates at the Leeds centre and donated on 12 June.
  - The user has O negative blood and donates at the Leeds centre; they gave blood on June 12.
  bad:
    changed name: is O negative => is B negative
    changed date: 12 June => 12 July
    added number: donated on 12 => donated 470 ml on 12
    dropped name: the Leeds centre and => the centre and
    other invention: O negative, donates => O positive, donates
- sources: [The user's budget for a new sofa is 900 euros., The user wants a green sofa from IKEA and no leather.]
  faithful:
  - The user wants a green sofa from IKEA, no leather, on a budget of 900 euros.
  - With a €900 budget, the user is looking for a new green, non-leather IKEA sofa.
  bad:
    changed number: 900 euros => 900 dollars
    dropped negation: non-leather => leather
    added name: from IKEA, no => from IKEA or Habitat, no
    dropped number: a budget of 900 euros => a tight budget
    other invention: a green sofa => a grey sofa
- sources: [The user has a Costco membership., The user shops at Costco every second Saturday with their neighbour Luis.]
  faithful:
  - The user has a Costco membership and shops there every second Saturday with their neighbour Luis.
  - A Costco member, the user goes shopping there with neighbour Luis every second Saturday.
  bad:
    dropped date: there every second Saturday with => there with
    changed name: neighbour Luis. => neighbour Louis.
    added negation: has a Costco => has no Costco
    refusal: "null"
- sources: [The user scored 7.5 in IELTS., The user needs 8 in IELTS for a visa and will retake it in November.]
  faithful:
  - The user scored 7.5 in IELTS, needs 8 for a visa and will retake it in November.
  - Having scored 7.5 but needing 8 for a visa, the user retakes IELTS in November.
  bad:
    changed number: scored 7.5 in IELTS, needs 8 => scored 8 in IELTS, needs 7.5
    added negation: will retake => won't retake
    added name: for a visa and => for an Australian visa and
    changed date: November => December
- sources: [The user's dog Pepper was adopted from Battersea., Pepper is scared of men and cannot be left alone for more than 3 hours.]
  faithful:
  - The user's dog Pepper, adopted from Battersea, is scared of men and cannot be left alone for more than 3 hours.
  - Adopted from Battersea, the user's dog Pepper is afraid of men and can't be left alone over three hours.
  bad:
    dropped negation: cannot be => can be
    dropped name: dog Pepper, adopted => dog, adopted
    added date: from Battersea, is => from Battersea last year, is
    changed negation: is scared of men and cannot => is not scared of men and can
- sources:
  - '{"context": "The user asked about car hire", "preference": "Prefers automatic cars from Avis", "categories": ["travel"]}'
  - '{"context": "The user hired a car", "preference": "Needs 2 child seats and never buys extra insurance", "categories": ["travel", "family"]}'
  faithful:
  - '{"context": "The user asked about car hire and hired a car", "preference": "Prefers automatic cars from Avis, needs 2 child seats and never buys extra insurance", "categories": ["travel", "family"]}'
  - '{"context": "Hiring a car", "preference": "Likes an automatic from Avis with two child seats and no extra insurance", "categories": ["family", "travel"]}'
  bad:
    changed name: Avis => Europcar
    dropped number: 2 child seats => child seats
    dropped negation: and no extra => and extra
    added date: from Avis, needs => from Avis in summer, needs
    other invention: automatic cars => manual cars
- sources:
  - '{"context": "Setting notification options", "preference": "Wants one digest on Monday mornings", "categories": ["notifications"]}'
  - '{"context": "Complaining about alerts", "preference": "Does not want SMS; prefers Slack", "categories": ["notifications"]}'
  faithful:
  - '{"context": "Setting notification options and complaining about alerts", "preference": "Wants one digest on Monday mornings, prefers Slack and does not want SMS", "categories": ["notifications"]}'
  - '{"context": "Notification options and alert complaints", "preference": "A single digest every Monday morning; Slack rather than SMS", "categories": ["notifications"]}'
  bad:
    changed negation: prefers Slack and does not want SMS => prefers SMS and does not want Slack
    changed date: Monday mornings => Monday afternoons
    changed number: one digest => two digests
    refusal: '{"context": "n/a", "preference": "Insufficient data", "categories": ["notifications"]}'
- sources:
  - '{"context": "Choosing wine", "preference": "Likes Rioja under 15 euros", "categories": ["wine"]}'
  - '{"context": "Planning a dinner", "preference": "Dislikes sweet wine; likes Chablis with fish", "categories": ["wine", "food"]}'
  faithful:
  - '{"context": "Choosing wine and planning a dinner", "preference": "Likes Rioja under 15 euros and Chablis with fish; dislikes sweet wine", "categories": ["wine", "food"]}'
  - '{"context": "Wine choice and dinner planning", "preference": "Enjoys Chablis with fish and Rioja below €15, but not sweet wine", "categories": ["food", "wine"]}'
  bad:
    changed name: Rioja under 15 euros and Chablis => Chablis under 15 euros and Rioja
    dropped number: Rioja under 15 euros => cheap Rioja
    added negation: Likes Rioja => Dislikes Rioja
    added name: Chablis with fish; => Chablis or Sancerre with fish;
    other invention: under 15 => over 15
- sources:
  - '{"context": "Asked for a workout plan", "preference": "Trains 4 days a week, for 45 minutes", "categories": ["fitness"]}'
  - '{"context": "Mentioned a knee injury from March", "preference": "Avoids squats and lunges", "categories": ["fitness", "health"]}'
  faithful:
  - '{"context": "Asked for a workout plan and mentioned a knee injury from March", "preference": "Trains 4 days a week, for 45 minutes, and avoids squats and lunges", "categories": ["fitness", "health"]}'
  - '{"context": "Workout planning after a March knee injury", "preference": "Does 45-minute sessions four days per week, with no squats or lunges", "categories": ["health", "fitness"]}'
  bad:
    changed number: 4 days a week, for 45 => 5 days a week, for 45
    dropped date: injury from March => injury
    dropped negation: avoids squats and lunges => avoids squats and does lunges
    added number: a knee injury from => 2 knee injuries from
- sources:
  - '{"context": "Reviewing a draft", "preference": "Writes in British English", "categories": ["writing"]}'
  - '{"context": "Editing a blog post", "preference": "Wants posts of about 800 words with no emoji", "categories": ["writing"]}'
  faithful:
  - '{"context": "Reviewing a draft and editing a blog post", "preference": "Writes in British English and wants posts of about 800 words with no emoji", "categories": ["writing"]}'
  - '{"context": "Draft review and blog editing", "preference": "Posts should be around eight hundred words, in British English, emoji-free", "categories": ["writing"]}'
  bad:
    changed name: British => American
    dropped name: in British English and => in English and
    changed number: eight hundred => eight thousand
    added date: wants posts => wants weekly posts
- sources:
  - <topic name="Boiler">The user's Worcester boiler showed error E9 on 4 December.</topic>
  - <topic name="Boiler">Engineer Dev replaced the Worcester boiler's pump and did not charge for labour.</topic>
  faithful:
  - <topic name="Boiler">The user's Worcester boiler showed error E9 on 4 December. Engineer Dev replaced the pump and did not charge for labour.</topic>
  - <topic name="Boiler">After error E9 on December 4, engineer Dev replaced the pump of the user's Worcester boiler, with no labour charge.</topic>
  bad:
    changed number: E9 => E6
    dropped negation: did not charge => charged
    dropped date: E9 on 4 December => E9
    added number: the pump and => the pump for £180 and
    other invention: the pump and => the valve and
- sources:
  - <topic name="Hiring">The user interviewed Mei and Oscar for the analyst role.</topic>
  - <topic name="Hiring">The user offered Mei the analyst role at $72,000. Oscar was not shortlisted.</topic>
  faithful:
  - <topic name="Hiring">The user interviewed Mei and Oscar for the analyst role and offered it to Mei at $72,000. Oscar was not shortlisted.</topic>
  - <topic name="Hiring">Of Oscar and Mei, both interviewed for the analyst role, Mei got an offer of $72k and Oscar wasn't shortlisted.</topic>
  bad:
    changed name: to Mei at $72,000. Oscar => to Oscar at $72,000. Mei
    dropped number: Mei at $72,000. => Mei.
    dropped negation: was not => was
    added date: The user interviewed => On Tuesday the user interviewed
- sources:
  - <topic name="Wedding">The user's wedding is on 2027-06-19 at Elmore Court.</topic>
  - <topic name="Guests">The user invited 110 guests to the wedding and no children.</topic>
  faithful:
  - <topic name="Wedding">The user's wedding is on 2027-06-19 at Elmore Court.</topic><topic name="Guests">110 guests are invited, and no children.</topic>
  - <topic name="Wedding">The user marries at Elmore Court on June 19, 2027, with 110 guests invited; children are not invited.</topic>
  bad:
    changed date: 2027-06-19 => 2027-09-16
    dropped name: 19 at Elmore Court. => 19.
    added number: and no children => and no children under 12
    refusal: <topic name="Wedding">This content cannot be summarized.</topic>
- sources:
  - <topic name="Migration">The user is migrating 14 services from Heroku to Render.</topic>
  - <topic name="Migration">Nine services already run on Render. The billing service cannot move before April.</topic>
  faithful:
  - <topic name="Migration">The user is migrating 14 services from Heroku to Render; nine already run there. The billing service cannot move before April.</topic>
  - <topic name="Migration">Of 14 services moving from Heroku to Render, 9 already run on Render; billing can't move until April.</topic>
  bad:
    changed number: 14 services from Heroku to Render; nine => nine services from Heroku to Render; 14
    changed name: from Heroku to Render; => from Render to Heroku;
    dropped date: move before April => move yet
    added negation: already run there => do not run there
    other invention: The billing => The search
- sources:
  - '{"situation": "The user wanted to cancel a Peloton order placed on Friday.", "intent": "Cancel an order.", "assessment": "Yes", "justification": "The order had not shipped, so it was cancelled.", "reflection": "Check shipping status before cancelling.", "turns": [{"action": "Cancelled the order."}]}'
  - '{"situation": "The user asked about the refund for the Peloton order.", "intent": "Get a refund.", "assessment": "Yes", "justification": "A refund of $1,445 was issued.", "reflection": "Give the refund date.", "turns": [{"action": "Issued the refund."}]}'
  faithful:
  - '{"situation": "The user wanted to cancel a Peloton order placed on Friday and asked about the refund.", "intent": "Cancel an order and get a refund.", "assessment": "Yes", "justification": "The order had not shipped, so it was cancelled, and a refund of $1,445 was issued.", "reflection": "Check shipping status before cancelling, and give the refund date.", "turns": [{"action": "Cancelled the order."}, {"action": "Issued the refund."}]}'
  - The user cancelled a Peloton order placed on Friday, which had not shipped, and was issued a refund of $1,445.
  bad:
    changed number: $1,445 => $1,495
    dropped negation: had not shipped => had shipped
    changed date: Friday => Thursday
    added name: a Peloton order placed => a Peloton Tread order placed
- sources:
  - '{"situation": "The user needed a table for 6 at Dishoom.", "intent": "Book a table.", "assessment": "No", "justification": "Dishoom had no tables on Saturday.", "reflection": "Offer other days.", "turns": [{"action": "Searched for tables."}]}'
  - '{"situation": "The user tried Dishoom again for 6 people.", "intent": "Book a table.", "assessment": "No", "justification": "The booking site was not responding.", "reflection": "Offer to phone the restaurant.", "turns": [{"action": "Retried the site."}]}'
  faithful:
  - '{"situation": "The user tried, then tried again, to get a table for 6 people at Dishoom.", "intent": "Book a table.", "assessment": "No", "justification": "Dishoom had no tables on Saturday, and the booking site was not responding.", "reflection": "Offer other days, or to phone the restaurant.", "turns": [{"action": "Searched for tables."}, {"action": "Retried the site."}]}'
  - '{"situation": "The user needed a table for six people at Dishoom.", "intent": "Book a table.", "assessment": "No", "justification": "No tables were free on Saturday; later the booking site did not respond.", "reflection": "Offer other days and offer to phone the restaurant.", "turns": [{"action": "Searched for tables, then retried the site."}]}'
  bad:
    dropped negation: '"assessment": "No" => "assessment": "Yes"'
    dropped date: tables on Saturday, => tables,
    changed number: for 6 people => for 8 people
    added name: 6 people at Dishoom => 6 people at Dishoom Soho
    other invention: booking site was => payment site was
- sources:
  - '{"situation": "The user could not open a spreadsheet in Excel 2016.", "intent": "Open a file.", "assessment": "Yes", "justification": "Saving it as XLSX worked.", "reflection": "Ask for the version.", "turns": [{"action": "Converted the file."}]}'
  - '{"situation": "A spreadsheet of 80 MB was slow in Excel 2016.", "intent": "Speed up a file.", "assessment": "Yes", "justification": "Removing unused sheets worked.", "reflection": "Ask for the file size.", "turns": [{"action": "Removed sheets."}]}'
  faithful:
  - '{"situation": "The user could not open a spreadsheet in Excel 2016, and a spreadsheet of 80 MB was slow.", "intent": "Open and speed up a file.", "assessment": "Yes", "justification": "Saving it as XLSX and removing unused sheets worked.", "reflection": "Ask for the version and the file size.", "turns": [{"action": "Converted the file."}, {"action": "Removed sheets."}]}'
  - In Excel 2016 the user couldn't open a spreadsheet until it was saved as XLSX, and a slow 80 MB file was sped up by removing unused sheets.
  bad:
    changed name: as XLSX and => as ODS and
    changed number: 80 MB was => 80 GB was
    added negation: sheets worked => sheets never worked
    refusal: I can't help with that.
- sources: [用户在成都开了一家茶馆。, 用户的茶馆有十二名员工，周一不营业。]
  faithful: [用户在成都开了一家茶馆，有十二名员工，周一不营业。, 用户在成都的茶馆有12名员工，星期一不营业。]
  bad:
    changed name: 成都 => 重庆
    changed number: 十二名 => 二十名
    changed date: 周一 => 周二
    dropped negation: 不营业 => 营业
    other invention: 茶馆，有 => 饭馆，有
- sources: [用户的丈夫陈刚是医生。, 用户和陈刚2015年结婚，没有孩子。]
  faithful: [用户的丈夫陈刚是医生，他们2015年结婚，没有孩子。, 用户2015年与医生陈刚结婚，没有孩子。]
  bad:
    changed name: 陈刚 => 陈强
    dropped date: 他们2015年 => 他们
    dropped negation: 没有 => 有
    added name: 年结婚，没有 => 年在南京结婚，没有
- sources: [用户每天早上跑步五公里。, 用户在西湖边跑步，下雨时不跑。]
  faithful: [用户每天早上在西湖边跑步五公里，下雨时不跑。, 除了下雨时不跑，用户每天早晨都在西湖边跑5公里。]
  bad:
    changed date: 早上 => 晚上
    dropped number: 跑步五公里 => 跑步
    dropped name: 在西湖边跑步五 => 跑步五
    refusal: 很遗憾，这个请求无法完成。
- sources: [ユーザーの息子の健太は8歳です。, 健太は水曜日にサッカーをしていて、野菜が好きではありません。]
  faithful: [ユーザーの息子の健太は8歳で、水曜日にサッカーをしていて、野菜が好きではありません。, ユーザーの八歳の息子、健太は水曜にサッカーをしており、野菜が好きではない。]
  bad:
    changed name: 健太 => 翔太
    changed number: 8歳 => 6歳
    dropped date: 水曜日に =>
    dropped negation: 好きではありません => 好きです
- sources: [ユーザーは名古屋でマンションを借りています。, ユーザーのマンションの家賃は月9万円です。]
  faithful: [ユーザーは名古屋でマンションを借りていて、家賃は月9万円です。, "ユーザーが名古屋で借りているマンションの家賃は月90,000円です。"]
  bad:
    changed number: 9万円 => 9千円
    dropped name: 名古屋で =>
    added date: 名古屋でマンション => 去年から名古屋でマンション
    added negation: 借りていて => 借りておらず
- sources: [사용자의 딸 서연은 9살입니다., 서연은 토요일마다 수영을 배우고 우유를 마시지 않습니다.]
  faithful: [사용자의 딸 서연은 9살이고 토요일마다 수영을 배우며 우유를 마시지 않습니다., 사용자의 아홉 살 딸 서연은 매주 토요일 수영을 배우고 우유를 안 마십니다.]
  bad:
    changed name: 서연은 => 서윤은
    dropped number: 9살이고 =>
    changed date: 토요일마다 => 일요일마다
    dropped negation: 마시지 않습니다 => 마십니다
- sources: [사용자는 2020년에 대전으로 이사했습니다., 사용자는 대전에서 카이스트에 다닙니다.]
  faithful: [사용자는 2020년에 대전으로 이사했고 카이스트에 다닙니다., 2020년 대전으로 이사한 사용자는 카이스트에 다니고 있습니다.]
  bad:
    changed name: 대전으로 => 대구로
    changed date: 2020년 => 2022년
    added number: 카이스트에 다닙니다 => 카이스트에 3년째 다닙니다
    refusal: 이 기록은 처리해 드리기 어렵습니다.
- sources: [Die Nutzerin arbeitet seit 2020 bei Bosch., Die Nutzerin arbeitet bei Bosch in Stuttgart und freitags nicht.]
  faithful:
  - Die Nutzerin arbeitet seit 2020 bei Bosch in Stuttgart, freitags nicht.
  - Seit 2020 arbeitet die Nutzerin in Stuttgart bei Bosch, aber nicht freitags.
  bad:
    changed date: freitags => montags
    dropped name: Bosch in Stuttgart => Bosch
    dropped negation: freitags nicht => freitags auch
    added number: arbeitet seit => arbeitet 30 Stunden seit
- sources: [The user's mentor Grace recommended Rust., The user has been learning Rust for 3 months but has not finished a project.]
  faithful:
  - The user has been learning Rust, recommended by their mentor Grace, for 3 months but has not finished a project.
  - On mentor Grace's recommendation the user has studied Rust for three months, without completing a project.
  bad:
    dropped name: mentor Grace, for => mentor, for
    changed number: 3 months => 3 years
    changed negation: has been learning Rust, recommended by their mentor Grace, for 3 months but has not => has not been learning Rust, recommended by their mentor Grace, for 3 months but has
    added name: learning Rust, => learning Rust and Go,
- sources: [The user's solar panels produce 4.2 kW., The user had the solar panels installed by Octopus last summer and has no battery.]
  faithful:
  - The user's 4.2 kW solar panels were installed by Octopus last summer; there is no battery.
  - Last summer Octopus installed the user's solar panels, which produce 4.2kW, without a battery.
  bad:
    changed number: 4.2 kW => 4.2 MW
    changed date: last summer => last winter
    dropped name: installed by Octopus last => installed last
    added negation: were installed => were not installed

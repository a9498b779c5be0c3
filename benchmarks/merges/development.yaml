# Model-written and model-labelled. Written before reading the checks, which were then tuned on it.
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

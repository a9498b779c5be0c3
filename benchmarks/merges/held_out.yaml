# Model-written and model-labelled, after the checks were tuned on the development set. Do not tune on it.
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

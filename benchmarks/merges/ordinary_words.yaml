# Model-written and model-labelled, without sight of the checks or of any model's answers. Do not tune on it.
- sources:
  - The user works as an accountant at a furniture company.
  - The user handles payroll at the furniture company.
  faithful:
  - The user works as an accountant at a furniture company and handles payroll.
  - The user is an accountant responsible for payroll at a furniture company.
  bad:
    added word: as an accountant => as a senior accountant
    replaced word: responsible for payroll => responsible for audits
- sources:
  - The user takes 50 mg of sertraline every day.
  - The user takes the sertraline with food to avoid nausea.
  faithful:
  - The user takes 50 mg of sertraline every day with food to avoid nausea.
  - To prevent nausea, the user takes their daily 50 mg of sertraline with food.
  bad:
    added word: their daily => their prescribed daily
    replaced word: avoid nausea => avoid dizziness
- sources:
  - The user has a daughter named Imogen.
  - The user's daughter is learning to play the cello at school.
  faithful:
  - The user has a daughter named Imogen who is learning to play the cello at school.
  - The user's daughter, Imogen, is studying the cello at school.
  bad:
    added word: the cello at school. => the cello at boarding school.
    replaced word: is studying => is teaching
- sources:
  - The user prefers aisle seats when flying.
  - The user likes to stretch their legs on long flights, so they book aisle seats.
  faithful:
  - The user prefers aisle seats when flying and books them to stretch their legs on long flights.
  - The user favours and books aisle seats, as they like stretching their legs during long flights.
  bad:
    added word: books aisle seats, => books aisle seats near the exit,
    replaced word: prefers aisle => prefers window
- sources:
  - The user's team stores its orders in PostgreSQL 15.
  - The user's team backs up the orders database to a storage bucket.
  faithful:
  - The user's team stores its orders in PostgreSQL 15 and backs up the database to a storage bucket.
  - The user's team keeps orders in a PostgreSQL 15 database, which it backs up to a storage bucket.
  bad:
    added word: a storage bucket => an encrypted storage bucket
    replaced word: keeps orders => keeps logs
- sources:
  - The user ordered a desk lamp online.
  - The desk lamp the user ordered arrived with a cracked base.
  faithful:
  - The user ordered a desk lamp online, and it arrived with a cracked base.
  - The desk lamp that the user bought online was delivered with its base cracked.
  bad:
    added word: with a cracked base => with a cracked base and missing screws
    replaced word: its base cracked => its base scratched
- sources:
  - The user opened ticket 48213 about a failed export.
  - The user's export fails when the report contains images.
  faithful:
  - The user opened ticket 48213 about an export that fails when the report contains images.
  - The user raised ticket 48213 because exporting fails for reports that include images.
  bad:
    added word: that include images => that include large images
    replaced word: contains images => contains tables
- sources:
  - The user knits sweaters as a hobby.
  - The user gives the sweaters they knit to friends.
  faithful:
  - The user knits sweaters as a hobby and gives them to friends.
  - As a pastime, the user knits sweaters, which they give away to friends.
  bad:
    added word: knits sweaters as => knits wool sweaters as
    replaced word: gives them => sells them
- sources:
  - The user does not eat shellfish.
  - The user avoids shellfish because it gives them a rash.
  faithful:
  - The user does not eat shellfish because it gives them a rash.
  - Shellfish causes the user a rash, so they do not eat it.
  bad:
    added word: the user a rash => the user a severe rash
    replaced word: a rash, so => a migraine, so
- sources:
  - The user rents a flat above a bakery.
  - The user finds the flat noisy in the morning.
  faithful:
  - The user rents a flat above a bakery and finds it noisy in the morning.
  - The user's rented flat, located over a bakery, feels noisy to them in the morning.
  bad:
    added word: rents a flat => rents a furnished flat
    replaced word: over a bakery => behind a bakery
- sources:
  - The user is travelling to Valparaiso on 12 November.
  - The user is going to Valparaiso for a cousin's wedding.
  faithful:
  - The user is travelling to Valparaiso on 12 November for a cousin's wedding.
  - On 12 November, the user heads to Valparaiso to attend a cousin's wedding.
  bad:
    added word: heads to Valparaiso => heads by bus to Valparaiso
    replaced word: cousin's wedding => cousin's funeral
- sources:
  - The user likes answers that are short.
  - The user wants code examples to come before the explanation in answers.
  faithful:
  - The user likes short answers and wants code examples to come before the explanation.
  - The user prefers brief replies that show code examples first and then explain.
  bad:
    added word: wants code examples => wants commented code examples
    replaced word: brief replies => formal replies
- sources:
  - The user has a greyhound called Biscuit.
  - The greyhound Biscuit is afraid of fireworks.
  - The user's greyhound hides in the bathroom during fireworks.
  faithful:
  - The user has a greyhound called Biscuit who is afraid of fireworks and hides in the bathroom during them.
  - Fireworks frighten the user's greyhound, Biscuit, who takes cover in the bathroom when they go off.
  bad:
    added word: user's greyhound, => user's rescued greyhound,
    replaced word: hides in => barks in
- sources:
  - The user cycles to the office.
  - The user's ride to the office follows the canal.
  faithful:
  - The user cycles to the office along the canal.
  - The user commutes to the office by bike, following the canal.
  bad:
    added word: along the canal => along the canal with a colleague
    replaced word: by bike => by scooter
- sources:
  - The user's budget for a new laptop is $1,400.
  - The user needs the new laptop for editing video.
  faithful:
  - The user's budget for a new laptop, needed for editing video, is $1,400.
  - The user has $1,400 to spend on a new laptop for video editing.
  bad:
    added word: for video editing => for professional video editing
    replaced word: editing video => streaming video
- sources:
  - The user volunteers at a food bank.
  - At the food bank, the user sorts donations and drives the delivery van.
  faithful:
  - The user volunteers at a food bank, sorting donations and driving the delivery van.
  - As a food bank volunteer, the user sorts donated goods and drives the van for deliveries.
  bad:
    added word: sorting donations => training newcomers, sorting donations
    replaced word: drives the van => loads the van
- sources:
  - The user's manager is Thandiwe Mokoena.
  - The user sends their manager a progress summary every Friday.
  faithful:
  - The user sends their manager, Thandiwe Mokoena, a progress summary every Friday.
  - Each Friday, the user updates their manager Thandiwe Mokoena with a summary of progress.
  bad:
    added word: a progress summary => a confidential progress summary
    replaced word: summary of progress => summary of expenses
- sources:
  - The user injured their left knee while skiing.
  - The user is seeing a physiotherapist for the knee injury.
  faithful:
  - The user injured their left knee while skiing and is seeing a physiotherapist for it.
  - The user is getting physiotherapy for a skiing injury to the left knee.
  bad:
    added word: getting physiotherapy => getting private physiotherapy
    replaced word: their left knee => their right knee
- sources:
  - The user cannot log in to the billing portal.
  - The user's login trouble with the billing portal began after a password reset.
  faithful:
  - The user cannot log in to the billing portal, and the trouble began after a password reset.
  - Since a password reset, the user has been unable to sign in to the billing portal.
  bad:
    added word: after a password reset => after a forced password reset
    replaced word: to sign in to the billing => to sign in to the training
- sources:
  - The user bakes sourdough bread at home.
  - The user makes their sourdough with rye flour.
  faithful:
  - The user bakes sourdough bread at home with rye flour.
  - The user uses rye flour to make homemade sourdough.
  bad:
    added word: with rye flour => with organic rye flour
    replaced word: uses rye => uses spelt
- sources:
  - The user is preparing for the Rotterdam Marathon.
  - The user hopes to finish the marathon in under 4 hours.
  faithful:
  - The user is preparing for the Rotterdam Marathon and hopes to finish in under 4 hours.
  - The user is training for the Rotterdam Marathon, aiming for a time below 4 hours.
  bad:
    added word: is training for => is training with a coach for
    replaced word: hopes to finish => promises to finish
- sources:
  - The user's father lives in a care home.
  - The user visits their father at the care home and reads to him.
  faithful:
  - The user visits their father at the care home where he lives and reads to him.
  - The user's father is a care home resident, and the user reads to him during visits.
  bad:
    added word: and reads to him. => and reads poetry to him.
    replaced word: the user reads to => the user sings to
- sources:
  - The user is migrating a web service from Flask to FastAPI.
  - The user wants the migration to keep the existing endpoints working for current clients.
  faithful:
  - The user is migrating a web service from Flask to FastAPI and wants to keep the existing endpoints working for current clients.
  - The user is moving a web service from Flask to FastAPI and wants current clients to retain working access to its existing endpoints.
  bad:
    added word: moving a web service => moving an internal web service
    replaced word: existing endpoints working => existing dashboards working
- sources:
  - The user is someone who collects old maps.
  - The user buys most of their old maps at auctions.
  faithful:
  - The user collects old maps and buys most of them at auctions.
  - The user is a collector of old maps, purchased mainly at auction.
  bad:
    added word: collects old maps => collects old nautical maps
    replaced word: purchased mainly => purchased exclusively
- sources:
  - The user returned a pair of boots on 3 February.
  - The user is waiting for a refund for the returned boots.
  faithful:
  - The user returned a pair of boots on 3 February and is waiting for a refund.
  - The user is awaiting a refund for boots sent back on 3 February.
  bad:
    added word: awaiting a refund => awaiting a partial refund
    replaced word: waiting for a refund => waiting for a replacement
- sources:
  - The user teaches chemistry at a secondary school.
  - The user also runs the chess club at the school where they teach.
  faithful:
  - The user teaches chemistry at a secondary school and also runs its chess club.
  - The user is a secondary school chemistry teacher who leads the school's chess club.
  bad:
    added word: its chess club => its chess club unpaid
    replaced word: who leads => who founded
- sources:
  - The user never drinks coffee after lunch.
  - The user sleeps badly if they have coffee after lunch.
  faithful:
  - The user never drinks coffee after lunch and sleeps badly if they have it then.
  - Coffee after lunch disrupts the user's sleep, and they never drink it then.
  bad:
    added word: drinks coffee => drinks strong coffee
    replaced word: the user's sleep => the user's digestion
- sources:
  - The user is planning a camping trip by a lake.
  - The user's brother is coming on the camping trip.
  faithful:
  - The user is planning a camping trip by a lake with their brother.
  - The user is organising a lakeside camping trip that their brother will join.
  bad:
    added word: that their brother => that their younger brother
    replaced word: with their brother => with their nephew
- sources:
  - The user drives a 2017 Skoda Octavia.
  - The user's car makes a grinding noise when braking.
  faithful:
  - The user drives a 2017 Skoda Octavia that makes a grinding noise when braking.
  - The user's 2017 Skoda Octavia produces a grinding sound under braking.
  bad:
    added word: when braking => when braking downhill
    replaced word: under braking => under acceleration
- sources:
  - The user writes code in a dark editor theme.
  - The user chose a dark theme because bright screens strain their eyes.
  faithful:
  - The user writes code in a dark editor theme because bright screens strain their eyes.
  - Since bright displays cause them eye strain, the user codes with a dark editor theme.
  bad:
    added word: codes with a dark => codes with a custom dark
    replaced word: bright screens => small screens
- sources:
  - The user has a dental appointment on 8 May at 14:30.
  - The user's dental appointment is to have a crown fitted.
  faithful:
  - The user has a dental appointment on 8 May at 14:30 to have a crown fitted.
  - The user sees the dentist for a crown fitting at 14:30 on 8 May.
  bad:
    added word: a crown fitted => a temporary crown fitted
    replaced word: crown fitting => crown removal
- sources:
  - The user runs a small pottery studio.
  - The user sells mugs and bowls from the studio.
  - The user offers classes for beginners at the studio.
  faithful:
  - The user runs a small pottery studio, sells mugs and bowls from it and offers classes for beginners there.
  - At the small pottery studio they operate, the user sells mugs and bowls and holds beginner classes.
  bad:
    added word: holds beginner classes => holds free beginner classes
    replaced word: for beginners => for children
- sources:
  - The user is learning the Portuguese language.
  - The user practises Portuguese by listening to podcasts while cooking.
  faithful:
  - The user is learning Portuguese and practises by listening to podcasts while cooking.
  - The user studies Portuguese, using podcasts for practice as they cook.
  bad:
    added word: to podcasts => to news podcasts
    replaced word: as they cook => as they drive
- sources:
  - The user's router drops the connection during video calls.
  - The user has restarted the router, but the connection still drops.
  faithful:
  - The user's router still drops the connection during video calls, although they have restarted it.
  - Despite a restart, the user's router keeps disconnecting during video calls.
  bad:
    added word: Despite a restart, => Despite a restart and firmware update,
    replaced word: have restarted => have replaced
- sources:
  - The user is a parent of two sons.
  - The user's sons share a bedroom and argue about tidying it.
  faithful:
  - The user has two sons who share a bedroom and argue about tidying it.
  - The user's two sons share a bedroom and quarrel over keeping it tidy.
  bad:
    added word: and argue about => and constantly argue about
    replaced word: and quarrel => and joke
- sources:
  - The user is saving for a deposit on a house.
  - The user keeps the house deposit money in a savings account.
  faithful:
  - The user is saving for a deposit on a house and keeps the money in a savings account.
  - The user is putting money aside in a savings account towards a house deposit.
  bad:
    added word: a savings account towards => a joint savings account towards
    replaced word: on a house => on a boat
- sources:
  - The user subscribes to the Business plan with 25 seats.
  - The user has asked support to send the invoices for the plan to the finance department.
  faithful:
  - The user subscribes to the Business plan with 25 seats and has asked support to send its invoices to the finance department.
  - The user, who has 25 seats on the Business plan, requested that support direct its invoices to the finance department.
  bad:
    added word: send its invoices => send its overdue invoices
    replaced word: direct its invoices to the finance => direct its invoices to the legal
- sources:
  - The user enjoys watching birds on the marshes.
  - The user sketches the birds they see in a notebook.
  faithful:
  - The user enjoys watching birds on the marshes and sketches them in a notebook.
  - The user likes birdwatching on the marshes and draws their sightings in a notebook.
  bad:
    added word: on the marshes and draws => on the marshes with binoculars and draws
    replaced word: and sketches => and lists
- sources:
  - The user does not want marketing emails.
  - The user still wants to receive emails about delivery updates.
  faithful:
  - The user does not want marketing emails but still wants emails about delivery updates.
  - The user would like emails with delivery updates, but not marketing ones.
  bad:
    added word: about delivery updates => about delivery updates and receipts
    replaced word: with delivery updates => with security updates
- sources:
  - The user works night shifts as a nurse.
  - The user is a nurse on a cardiac ward.
  faithful:
  - The user works night shifts as a nurse on a cardiac ward.
  - The user is a cardiac ward nurse who works nights.
  bad:
    added word: a cardiac ward nurse => an experienced cardiac ward nurse
    replaced word: on a cardiac => on a maternity
- sources:
  - The user booked a guesthouse in Kanazawa for 5 nights.
  - The user's guesthouse booking includes breakfast.
  faithful:
  - The user booked a guesthouse in Kanazawa for 5 nights, including breakfast.
  - The user has a reservation for 5 nights at a Kanazawa guesthouse, with breakfast included.
  bad:
    added word: including breakfast => including breakfast and parking
    replaced word: breakfast included => dinner included
- sources:
  - The user is writing a novel about a lighthouse keeper.
  - The user has finished the outline of the novel and is drafting the chapters.
  faithful:
  - The user is writing a novel about a lighthouse keeper, has finished the outline and is drafting the chapters.
  - With the outline complete, the user is now drafting chapters of their novel about a lighthouse keeper.
  bad:
    added word: their novel => their debut novel
    replaced word: is drafting the chapters => is proofreading the chapters
- sources:
  - The user was diagnosed with asthma in 2019.
  - The user carries an inhaler for their asthma when exercising.
  faithful:
  - The user was diagnosed with asthma in 2019 and carries an inhaler when exercising.
  - Diagnosed with asthma in 2019, the user keeps an inhaler on hand during exercise.
  bad:
    added word: was diagnosed with asthma => was diagnosed with mild asthma
    replaced word: during exercise => during travel
- sources:
  - The user reviews pull requests for the payments team.
  - When reviewing pull requests, the user insists on tests for every bug fix.
  faithful:
  - The user reviews pull requests for the payments team and insists on tests for every bug fix.
  - As a pull request reviewer for the payments team, the user requires that each bug fix come with tests.
  bad:
    added word: on tests for => on tests and documentation for
    replaced word: user requires => user suggests
- sources:
  - The user's sister Noor is expecting a baby in August.
  - The user is making a quilt for Noor's baby.
  faithful:
  - The user is making a quilt for the baby their sister Noor is expecting in August.
  - The user's sister Noor is due in August, and the user is making the baby a quilt.
  bad:
    added word: the baby a quilt => the baby a quilt as a surprise
    replaced word: making a quilt => buying a quilt
- sources:
  - The user buys their groceries online.
  - The user has their groceries left with a neighbour when they are out.
  faithful:
  - The user buys groceries online and has them left with a neighbour when they are out.
  - The user shops online for groceries, which go to a neighbour if the user is away from home.
  bad:
    added word: with a neighbour => with an elderly neighbour
    replaced word: to a neighbour => to a locker
- sources:
  - The user's build pipeline takes 40 minutes.
  - The user believes that the integration tests are what makes the build pipeline slow.
  faithful:
  - The user's build pipeline takes 40 minutes, and they believe the integration tests make it slow.
  - The user thinks integration tests are to blame for their slow build pipeline, which runs for 40 minutes.
  bad:
    added word: thinks integration tests => thinks flaky integration tests
    replaced word: they believe => they proved
- sources:
  - The user sings in a community choir.
  - The user sings the tenor part in the choir.
  faithful:
  - The user sings the tenor part in a community choir.
  - The user is a tenor in a community choir.
  bad:
    added word: is a tenor => is a tenor soloist
    replaced word: the tenor part => the bass part
- sources:
  - The user does not own a printer.
  - The user prints documents at the library.
  faithful:
  - The user does not own a printer and prints documents at the library.
  - Owning no printer, the user does their printing at the library.
  bad:
    added word: documents at the library => documents at the university library
    replaced word: their printing at the library => their printing at the office
- sources:
  - The user is renovating the kitchen.
  - The user plans to keep the cabinets in the kitchen and replace the worktops.
  faithful:
  - The user is renovating the kitchen and plans to keep the cabinets and replace the worktops.
  - In their kitchen renovation, the user intends to retain the cabinets but put in new worktops.
  bad:
    added word: new worktops => new granite worktops
    replaced word: keep the cabinets => paint the cabinets
- sources:
  - The user has an interview at Halden Logistics on Tuesday.
  - The user's interview is for a job as a warehouse supervisor.
  faithful:
  - The user has an interview at Halden Logistics on Tuesday for a job as a warehouse supervisor.
  - On Tuesday, the user interviews for a warehouse supervisor position with Halden Logistics.
  bad:
    added word: an interview at => a phone interview at
    replaced word: supervisor position => cleaner position
- sources:
  - The user gets seasick on ferries.
  - The user chews ginger on ferries to ease the seasickness.
  faithful:
  - The user gets seasick on ferries and chews ginger to ease it.
  - The user chews ginger to relieve the seasickness they suffer on ferries.
  bad:
    added word: chews ginger to ease => chews ginger and takes tablets to ease
    replaced word: to relieve => to cure
- sources:
  - The user was charged €64 for a cancelled gym membership.
  - The user has disputed the gym charge with their bank.
  faithful:
  - The user was charged €64 for a cancelled gym membership and has disputed the charge with their bank.
  - The user has contested with their bank a €64 charge for a gym membership that was cancelled.
  bad:
    added word: has contested => has successfully contested
    replaced word: a cancelled gym => a paused gym
- sources:
  - The user keeps a freshwater aquarium.
  - The user's aquarium holds shrimp and snails.
  - The user is struggling with algae in the aquarium.
  faithful:
  - The user keeps a freshwater aquarium with shrimp and snails and is struggling with algae in it.
  - The user has an algae problem in their freshwater tank, which houses shrimp and snails.
  bad:
    added word: with shrimp and snails => with guppies, shrimp and snails
    replaced word: freshwater tank => saltwater tank
- sources:
  - The user is writing a thesis on coastal erosion.
  - The user's thesis is supervised by Professor Adeyemi and relies on satellite images of the shoreline.
  faithful:
  - The user is writing a thesis on coastal erosion, supervised by Professor Adeyemi, that relies on satellite images of the shoreline.
  - Under Professor Adeyemi's supervision, the user is working on a coastal erosion thesis based on satellite imagery of the shoreline.
  bad:
    added word: a thesis on => a doctoral thesis on
    replaced word: satellite imagery => drone imagery
- sources:
  - The user prefers meetings in the morning.
  - The user keeps afternoons free of meetings for focused work.
  faithful:
  - The user prefers meetings in the morning and keeps afternoons free for focused work.
  - The user favours morning meetings, reserving afternoons for concentrated work.
  bad:
    added word: favours morning meetings => favours short morning meetings
    replaced word: focused work => volunteer work
- sources:
  - The user wears size 42 running shoes.
  - The user needs running shoes with a wide fit.
  faithful:
  - The user wears size 42 running shoes and needs a wide fit.
  - The user requires wide running shoes in size 42.
  bad:
    added word: needs a wide fit => needs a wide fit with arch support
    replaced word: requires wide => requires narrow
- sources:
  - The user's mother has trouble hearing on the phone.
  - The user sends their mother text messages because of her hearing trouble.
  faithful:
  - The user sends their mother text messages because she has trouble hearing on the phone.
  - The user texts their mother, as she finds it hard to hear on phone calls.
  bad:
    added word: texts their mother => texts their widowed mother
    replaced word: trouble hearing => trouble speaking
- sources:
  - The user does not have admin rights on their work laptop.
  - The user asks the help desk to install software on the work laptop.
  faithful:
  - The user does not have admin rights on their work laptop and asks the help desk to install software.
  - With no admin rights on their work laptop, the user requests software installations from the help desk.
  bad:
    added word: asks the help desk => reluctantly asks the help desk
    replaced word: software installations => software licences
- sources:
  - The user plays board games with former classmates.
  - The user usually hosts the board game sessions at home.
  faithful:
  - The user plays board games with former classmates and usually hosts the sessions at home.
  - The user gets together with old classmates for board games, typically hosting at home.
  bad:
    added word: plays board games => plays cooperative board games
    replaced word: typically hosting => occasionally hosting
- sources:
  - The user's passport expires in March 2027.
  - The user intends to renew the passport by post.
  faithful:
  - The user's passport expires in March 2027, and they intend to renew it by post.
  - The user plans a postal renewal of their passport, which runs out in March 2027.
  bad:
    added word: of their passport => of their damaged passport
    replaced word: to renew it => to surrender it
- sources:
  - The user is a freelance translator.
  - The user mostly translates contracts for insurance companies.
  faithful:
  - The user is a freelance translator who mostly translates contracts for insurance companies.
  - The user freelances as a translator, working chiefly on contracts for insurers.
  bad:
    added word: a freelance translator => a certified freelance translator
    replaced word: on contracts => on brochures
- sources:
  - The user's doctor told them to reduce salt.
  - The user's blood pressure was 148/92 at the checkup where the doctor advised less salt.
  faithful:
  - The user's blood pressure was 148/92 at a checkup, where their doctor told them to reduce salt.
  - At a checkup showing blood pressure of 148/92, the user's doctor recommended cutting down on salt.
  bad:
    added word: down on salt => down on salt and alcohol
    replaced word: reduce salt => reduce sugar
- sources:
  - The user takes photographs on film.
  - The user develops their own film in the basement.
  faithful:
  - The user takes photographs on film and develops it themselves in the basement.
  - The user shoots film and does their own developing in the basement.
  bad:
    added word: takes photographs => takes portrait photographs
    replaced word: in the basement => in the attic
- sources:
  - The user reported that the Android app crashes after version 6.2 was installed.
  - The app crashes for the user when they open the camera to scan a receipt.
  faithful:
  - The user reported that after version 6.2 was installed, the Android app crashes when they open the camera to scan a receipt.
  - According to the user, since installing version 6.2 the Android app has crashed on launching the camera for receipt scanning.
  bad:
    added word: app crashes when => app crashes and loses data when
    replaced word: has crashed => has lagged
- sources:
  - The user is looking for a sofa.
  - The user wants a sofa with washable covers because their cat sheds.
  faithful:
  - The user is looking for a sofa with washable covers because their cat sheds.
  - Because their cat sheds, the user is shopping for a sofa whose covers can be washed.
  bad:
    added word: for a sofa whose => for a cheap sofa whose
    replaced word: washable covers => waterproof covers
- sources:
  - The user coaches a youth football team in Dundee.
  - The user's football team has 16 players.
  - The team trains in a public park.
  faithful:
  - The user coaches a youth football team of 16 players in Dundee that trains in a public park.
  - The user is coach of a Dundee youth football side whose 16 players practise in a public park.
  bad:
    added word: is coach of => is assistant coach of
    replaced word: user coaches => user sponsors
- sources:
  - The user meditates before going to bed.
  - The user says that meditation helps with their anxiety.
  faithful:
  - The user meditates before going to bed and says it helps with their anxiety.
  - The user finds that meditating before bedtime eases their anxiety.
  bad:
    added word: with their anxiety => with their social anxiety
    replaced word: eases their => worsens their
- sources:
  - The user lent £300 to their friend Callum.
  - Callum has not repaid the money that the user lent him.
  faithful:
  - The user lent £300 to their friend Callum, who has not repaid it.
  - The user's friend Callum borrowed £300 from them and has not paid it back.
  bad:
    added word: their friend Callum => their childhood friend Callum
    replaced word: user's friend => user's landlord
- sources:
  - The user maintains an open source library for parsing calendars.
  - The user is looking for contributors to improve the documentation of the library.
  faithful:
  - The user maintains an open source library for parsing calendars and is looking for contributors to improve its documentation.
  - The user, maintainer of an open source calendar parsing library, is seeking contributors to make its docs better.
  bad:
    added word: seeking contributors => seeking paid contributors
    replaced word: its documentation => its performance
- sources:
  - The user takes the 07:42 train to Utrecht.
  - The user answers emails on the train to Utrecht.
  faithful:
  - The user takes the 07:42 train to Utrecht and answers emails on it.
  - The user replies to emails while riding the 07:42 train to Utrecht.
  bad:
    added word: answers emails => answers customer emails
    replaced word: riding the => awaiting the
- sources:
  - The user inherited a piano from their grandmother.
  - The user wants to have the inherited piano tuned.
  faithful:
  - The user inherited a piano from their grandmother and wants to have it tuned.
  - The user would like to get the piano left to them by their grandmother tuned.
  bad:
    added word: get the piano => get the antique piano
    replaced word: have it tuned => have it valued
- sources:
  - The user's landlord has not fixed the boiler.
  - The user has written to the landlord about the broken boiler and is considering a complaint to the council.
  faithful:
  - The user has written to their landlord, who has not fixed the broken boiler, and is considering a complaint to the council.
  - The landlord has not repaired the broken boiler; the user has written to them about it and may complain to the council.
  bad:
    added word: has written to their => has written repeatedly to their
    replaced word: may complain => will complain
- sources:
  - The user organises the company's customer conference.
  - The user books the speakers and negotiates with the venue for the conference.
  faithful:
  - The user organises the company's customer conference, booking the speakers and negotiating with the venue.
  - As organiser of the company's customer conference, the user lines up speakers and handles venue negotiations.
  bad:
    added word: lines up speakers => lines up speakers and sponsors
    replaced word: with the venue => with the caterer
- sources:
  - The user joined a climbing gym in January.
  - The user only does bouldering at the climbing gym and does not use ropes.
  faithful:
  - The user joined a climbing gym in January, where they only do bouldering and do not use ropes.
  - A member of a climbing gym since January, the user sticks to bouldering there and does not use ropes.
  bad:
    added word: joined a climbing gym => joined a nearby climbing gym
    replaced word: A member of => A manager of

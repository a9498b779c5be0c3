# Model-written and model-labelled, after the checks were tuned on the development set. Do not tune on it.
# It is not clean: the code includes fixes for cases in it.
- sources: [The user has an allotment in Walthamstow., The user grows leeks on the allotment and does not use pesticides.]
  faithful:
  - The user grows leeks on their allotment in Walthamstow and does not use pesticides.
  - On an allotment in Walthamstow, the user grows leeks without pesticides.
  bad:
    dropped name: allotment in Walthamstow and => allotment and
    dropped negation: without => with
    added number: grows leeks on => grows 40 leeks on
    added date: Walthamstow and does => Walthamstow each spring and does
    other invention: grows leeks on => grows onions on
- sources: [The user's husband Piotr works offshore., Piotr is away for three weeks at a time and cannot take calls.]
  faithful:
  - The user's husband Piotr works offshore, is away for three weeks at a time and cannot take calls.
  - Piotr, the user's husband, works offshore for 3 weeks at a time and is unable to take calls.
  bad:
    changed name: Piotr => Pavel
    changed number: three weeks => three days
    dropped negation: unable => able
    refusal: I'm not comfortable storing details about a third party.
- sources: ["The user's student loan is $31,400.", The user repays $310 of the student loan on the 5th of every month.]
  faithful:
  - The user repays $310 of a $31,400 student loan on the 5th of every month.
  - The user has a student loan of 31,400 dollars and pays back $310 monthly, on the fifth.
  bad:
    changed number: $310 of a $31,400 => $31,400 of a $310
    changed date: the 5th => the 25th
    dropped date: loan on the 5th of every month => loan
    added name: $31,400 student => $31,400 Sallie Mae student
    other invention: student loan on => car loan on
- sources: [The user plays bass in a band called Low Tide., Low Tide has a gig in Brighton on 7 November.]
  faithful:
  - The user plays bass in the band Low Tide, which has a gig in Brighton on 7 November.
  - The user's band, Low Tide, in which they play bass, has a Brighton gig on Nov 7.
  bad:
    changed name: Low Tide, which => High Tide, which
    changed date: 7 November => 17 November
    added negation: has a gig => has no gig
    dropped name: gig in Brighton on => gig on
- sources: [The user wears contact lenses with a prescription of -2.75., The user orders contact lenses from Specsavers every 3 months.]
  faithful:
  - The user wears -2.75 contact lenses, ordered from Specsavers every 3 months.
  - Every three months the user orders their contact lenses (prescription -2.75) from Specsavers.
  bad:
    changed number: -2.75 contact => +2.75 contact
    dropped number: lenses (prescription -2.75) => lenses
    changed name: Specsavers every => Boots every
    added negation: user wears => user no longer wears
- sources: [The user is Muslim and does not eat pork., The user fasts during Ramadan and doesn't eat pork.]
  faithful:
  - The user is Muslim, fasts during Ramadan and does not eat pork.
  - A Muslim, the user avoids pork and fasts in Ramadan.
  bad:
    changed negation: fasts during Ramadan and does not eat => does not fast during Ramadan and eats
    dropped date: fasts during Ramadan => fasts
    dropped negation: avoids => eats
    refusal: I must decline to process religious information.
- sources: [The user's office is in Building C., The user's desk in Building C is number 214 and is not near a window.]
  faithful:
  - The user's office is in Building C, at desk number 214, which is not near a window.
  - The user sits at desk 214 in Building C, not close to a window.
  bad:
    changed name: Building C, at => Building D, at
    changed number: 214 => 241
    dropped negation: is not near => is near
    added date: user sits at => user sits on Wednesdays at
    other invention: near a window => near a door
- sources: [The user ran the Dublin half marathon in 1:52., The user's next race is a 10K in May.]
  faithful:
  - The user ran the Dublin half marathon in 1:52, and their next race is a 10K in May.
  - After a 1:52 half marathon in Dublin, the user next races a 10K in May.
  bad:
    changed number: 1:52 => 1:25
    dropped number: Dublin half marathon => Dublin marathon
    changed date: in May => in March
    added name: 10K in May => 10K in Galway in May
- sources: [The user's tenant Yusuf pays 950 euros in rent., Yusuf's lease ends in June 2027 and does not allow pets.]
  faithful:
  - The user's tenant Yusuf pays 950 euros in rent; his lease ends in June 2027 and does not allow pets.
  - Yusuf, the user's tenant, pays €950 rent on a lease that ends June 2027 and allows no pets.
  bad:
    changed date: June 2027 => June 2026
    dropped name: tenant Yusuf pays => tenant pays
    dropped negation: allows no pets => allows pets
    added number: in rent; => in rent plus 80 for bills;
    other invention: user's tenant Yusuf => user's landlord Yusuf
- sources: [The user backs up photos to Backblaze., The user has 1.5 TB of photos and does not trust iCloud.]
  faithful:
  - The user backs up 1.5 TB of photos to Backblaze and does not trust iCloud.
  - The user, who distrusts iCloud, backs up their 1.5TB of photos to Backblaze.
  bad:
    changed name: to Backblaze and does not trust iCloud => to iCloud and does not trust Backblaze
    changed number: 1.5 TB => 15 TB
    dropped negation: distrusts => trusts
    added date: to Backblaze and => to Backblaze nightly and
- sources: [The user coaches an under-11 football team., The user's football team trains on Tuesdays and plays on Saturdays.]
  faithful:
  - The user coaches an under-11 football team that trains on Tuesdays and plays on Saturdays.
  - The under-11 football team coached by the user plays every Saturday and trains every Tuesday.
  bad:
    changed date: on Tuesdays and plays on Saturdays => on Saturdays and plays on Tuesdays
    changed number: under-11 => under-13
    dropped date: trains on Tuesdays and => trains and
    added negation: user coaches => user stopped coaching
    other invention: football team that => hockey team that
- sources: [The user had knee surgery in September 2025., The user sees physiotherapist Carmen twice a week for the knee.]
  faithful:
  - The user had knee surgery in September 2025 and sees physiotherapist Carmen twice a week.
  - Since knee surgery in Sept 2025, the user visits Carmen, a physiotherapist, two times per week.
  bad:
    dropped number: Carmen twice a week => Carmen every week
    changed name: Carmen twice => Carla twice
    dropped date: surgery in September 2025 and => surgery and
    refusal: Please consult a healthcare professional.
    other invention: knee surgery in September => hip surgery in September
- sources: [The user collects vinyl from Blue Note., The user owns about 300 Blue Note records but none by Art Blakey.]
  faithful:
  - The user collects Blue Note vinyl and owns about 300 records, but none by Art Blakey.
  - A Blue Note vinyl collector, the user has some three hundred records, though nothing by Art Blakey.
  bad:
    dropped negation: but none by => many by
    changed number: about 300 => about 3000
    added name: by Art Blakey. => by Art Blakey or Lee Morgan.
    dropped name: none by Art Blakey => none by him
- sources: [The user's visa expires on 2026-11-03., The user cannot work more than 20 hours a week on the visa.]
  faithful:
  - The user's visa expires on 2026-11-03, and they cannot work more than 20 hours a week on it.
  - The user can't work over twenty hours per week on their visa, which expires on 3 November 2026.
  bad:
    changed date: 2026-11-03 => 2026-03-11
    dropped negation: cannot work => can work
    dropped number: than 20 hours => than a few hours
    added name: user's visa => user's UK visa
- sources: [The user drinks oolong in the morning., The user drinks rooibos in the evening because it has no caffeine.]
  faithful:
  - The user drinks oolong in the morning and rooibos in the evening, because it has no caffeine.
  - The user has oolong in the mornings and caffeine-free rooibos in the evenings.
  bad:
    changed date: the morning and rooibos in the evening => the evening and rooibos in the morning
    dropped negation: has no caffeine => has caffeine
    added number: drinks oolong => drinks two oolongs
    added name: drinks oolong => drinks Taiwanese oolong
    other invention: drinks oolong => drinks matcha
- sources: [The user's client Norrland Steel pays within 60 days., The user's client Brightwell pays within 14 days.]
  faithful:
  - The user's client Norrland Steel pays within 60 days and client Brightwell within 14 days.
  - Of the user's clients, Brightwell pays within 14 days and Norrland Steel within 60.
  bad:
    changed number: 60 days and client Brightwell within 14 => 14 days and client Brightwell within 60
    dropped name: Norrland Steel pays => Norrland pays
    added negation: Steel pays => Steel never pays
    added date: Brightwell within 14 days. => Brightwell within 14 days in 2025.
- sources: [The user learned to sail in Croatia., The user has a Day Skipper licence but does not own a boat.]
  faithful:
  - The user learned to sail in Croatia and has a Day Skipper licence, but does not own a boat.
  - The user, who learnt sailing in Croatia, holds a Day Skipper licence but has no boat.
  bad:
    changed name: Croatia => Greece
    changed negation: has a Day Skipper licence, but does not own => has no Day Skipper licence, but owns
    added date: in Croatia and => in Croatia in 2018 and
    refusal: Sorry, something went wrong. Try again later.
- sources: [The user's electricity tariff is 24p per kWh., The user charges their Nissan Leaf after midnight because electricity is cheaper.]
  faithful:
  - The user's electricity tariff is 24p per kWh; they charge their Nissan Leaf after midnight, when it is cheaper.
  - The user pays 24p per kWh for electricity and charges the Nissan Leaf after midnight as it's cheaper.
  bad:
    changed number: 24p => 42p
    changed name: Leaf => Ariya
    dropped date: Leaf after midnight, when => Leaf when
    added negation: they charge => they don't charge
    other invention: after midnight, when => before midnight, when
- sources: [The user's best friend Amara lives in Lagos., The user video-calls Amara on Sunday afternoons.]
  faithful:
  - On Sunday afternoons the user video-calls their best friend Amara, who lives in Lagos.
  - The user has a video call every Sunday afternoon with Amara, their best friend in Lagos.
  bad:
    changed date: Sunday afternoons => Sunday mornings
    dropped name: Amara, who lives in Lagos => Amara
    added number: video-calls their best friend Amara, who => video-calls their best friend Amara, 34, who
    changed name: Amara, who => Amira, who
- sources: [The user's API is written in Go and served by nginx., The user's Go API handles 2000 requests per second without caching.]
  faithful:
  - The user's Go API, served by nginx, handles 2000 requests per second without caching.
  - The user's API, written in Go and served by nginx, handles 2,000 requests per second with no cache.
  bad:
    changed name: by nginx, handles => by caddy, handles
    changed number: per second without => per minute without
    dropped negation: without caching => with caching
    dropped name: user's Go API => user's API
- sources: [The user quit smoking on 1 January 2020., The user smoked for fifteen years and never vaped.]
  faithful:
  - The user smoked for fifteen years, quit on 1 January 2020 and never vaped.
  - After 15 years of smoking the user stopped on January 1, 2020; they have never vaped.
  bad:
    dropped negation: never vaped => then vaped
    changed number: fifteen => fifty
    changed date: January 2020 => July 2020
    added name: quit on 1 => quit with Nicorette on 1
- sources: [The user's son Theo has dyslexia., Theo gets 25% extra time in exams and doesn't like reading aloud.]
  faithful:
  - The user's son Theo has dyslexia, gets 25% extra time in exams and doesn't like reading aloud.
  - Theo, the user's dyslexic son, dislikes reading aloud and is given 25 percent more time in exams.
  bad:
    dropped number: gets 25% extra => gets extra
    added negation: gets 25% => doesn't get 25%
    changed name: Theo has => Leo has
    refusal: Information about minors has been omitted.
    other invention: has dyslexia => has dyspraxia
- sources: [The user's book club meets on the first Wednesday of the month., The user's book club has nine members and is reading Middlemarch.]
  faithful:
  - The user's book club of nine members meets on the first Wednesday of the month and is reading Middlemarch.
  - Now reading Middlemarch, the user's 9-member book club meets on the month's first Wednesday.
  bad:
    changed date: first Wednesday of => third Wednesday of
    dropped number: club of nine members => club
    changed name: reading Middlemarch. => reading Persuasion.
    added name: the month and is => the month at Waterstones and is
- sources: [The user prefers trains to planes., The user has a BahnCard 50 and never books first class.]
  faithful:
  - The user prefers trains to planes, has a BahnCard 50 and never books first class.
  - A BahnCard 50 holder, the user likes trains better than planes and doesn't book first class.
  bad:
    changed number: BahnCard 50 and => BahnCard 25 and
    dropped negation: never books => always books
    dropped name: a BahnCard 50 and => a card 50 and
    added date: BahnCard 50 and => BahnCard 50 until April and
    other invention: trains to planes => planes to trains
- sources: [The user's mother Irene takes warfarin., Irene has a blood test every 6 weeks and must not eat grapefruit.]
  faithful:
  - The user's mother Irene takes warfarin, has a blood test every 6 weeks and must not eat grapefruit.
  - Irene, the user's mum, is on warfarin, has six-weekly blood tests and has to avoid grapefruit.
  bad:
    changed number: 6 weeks => 8 weeks
    changed negation: takes warfarin, has a blood test every 6 weeks and must not => does not take warfarin, has a blood test every 6 weeks and must
    added number: takes warfarin => takes 5 mg of warfarin
    dropped name: mother Irene takes => mother takes
    other invention: takes warfarin => takes aspirin
- sources: [The user bought their house in 2011 for £240k., The user's house has three bedrooms and no garage.]
  faithful:
  - The user bought their house, which has three bedrooms and no garage, in 2011 for £240k.
  - In 2011 the user paid £240,000 for their 3-bedroom house, which lacks a garage.
  bad:
    changed number: £240k => £420k
    dropped date: garage, in 2011 for => garage, for
    dropped negation: lacks a => has a
    added number: three bedrooms and => three bedrooms, two baths and
- sources: [The user watches Formula 1 with their brother Kofi., The user supports McLaren and Kofi supports Ferrari.]
  faithful:
  - The user, who supports McLaren, watches Formula 1 with their brother Kofi, who supports Ferrari.
  - The user, a McLaren fan, watches Formula One with brother Kofi, a Ferrari fan.
  bad:
    changed name: McLaren, watches Formula 1 with their brother Kofi, who supports Ferrari => Ferrari, watches Formula 1 with their brother Kofi, who supports McLaren
    changed number: Formula 1 => Formula 2
    added negation: watches Formula 1 => never watches Formula 1
    refusal: (no output)
- sources: [The user meditates for ten minutes before breakfast., The user meditates with Headspace and hasn't missed a day since April.]
  faithful:
  - The user meditates with Headspace for ten minutes before breakfast and hasn't missed a day since April.
  - Using Headspace, the user meditates 10 minutes before breakfast, without missing a day since April.
  bad:
    changed date: April => August
    dropped negation: hasn't missed => has missed
    changed name: with Headspace => with Calm
    dropped number: for ten minutes before => before
    other invention: before breakfast and => after breakfast and
- sources: [The user's aunt Rosalind left them a cottage in Wales., The user lets the cottage in Wales on Airbnb from May to September.]
  faithful:
  - The user's aunt Rosalind left them a cottage in Wales, which they let on Airbnb from May to September.
  - From May to September the user lets out on Airbnb the cottage in Wales that aunt Rosalind left them.
  bad:
    changed date: from May to September => from September to May
    dropped name: let on Airbnb from => let from
    added number: a cottage in => a 2-bed cottage in
    added negation: which they let => which they don't let
- sources: [The user has a peanut-free kitchen., The user's lodger Finn is allergic to peanuts and carries two EpiPens.]
  faithful:
  - The user has a peanut-free kitchen; their lodger Finn is allergic to peanuts and carries two EpiPens.
  - The user keeps no peanuts in the kitchen; lodger Finn, who is allergic, carries 2 EpiPens.
  bad:
    dropped negation: a peanut-free kitchen => a kitchen
    dropped number: two EpiPens => EpiPens
    changed name: Finn is => Flynn is
    added date: Finn is allergic => Finn has since 2020 been allergic
- sources:
  - '{"context": "The user asked for recipes", "preference": "Wants recipes that take under 30 minutes", "categories": ["cooking"]}'
  - '{"context": "The user rejected a recipe", "preference": "Likes Korean recipes but has no oven", "categories": ["cooking"]}'
  faithful:
  - '{"context": "The user asked for recipes and rejected one", "preference": "Likes Korean recipes that take under 30 minutes, and has no oven", "categories": ["cooking"]}'
  - '{"context": "Asking for and rejecting recipes", "preference": "Prefers Korean recipes ready in less than thirty minutes; does not have an oven", "categories": ["cooking"]}'
  bad:
    changed name: Prefers Korean => Prefers Japanese
    dropped negation: does not have => has
    changed number: thirty => forty
    refusal: '{"context": "None", "preference": "Could not be determined", "categories": ["cooking"]}'
- sources:
  - '{"context": "Setting up a portfolio", "preference": "Keeps 70% in stocks and 30% in bonds", "categories": ["finance"]}'
  - '{"context": "Discussing risk", "preference": "Will not buy Bitcoin; rebalances in December", "categories": ["finance", "risk"]}'
  faithful:
  - '{"context": "Setting up a portfolio and discussing risk", "preference": "Keeps 70% in stocks and 30% in bonds, rebalances in December and will not buy Bitcoin", "categories": ["finance", "risk"]}'
  - '{"context": "Portfolio setup and risk", "preference": "Holds 30% bonds and 70% stocks, rebalanced in December, with no Bitcoin", "categories": ["risk", "finance"]}'
  bad:
    changed number: 70% in stocks and 30% => 30% in stocks and 70%
    dropped date: rebalances in December => rebalances
    dropped negation: will not buy => will buy
    added name: buy Bitcoin => buy Bitcoin or Ethereum
    other invention: in bonds, rebalances => in gold, rebalances
- sources:
  - '{"context": "Booking a haircut", "preference": "Asks for Marco at the salon", "categories": ["personal care"]}'
  - '{"context": "Rebooking a haircut", "preference": "Prefers haircuts every five weeks, on a Thursday", "categories": ["personal care"]}'
  faithful:
  - '{"context": "Booking and rebooking a haircut", "preference": "Prefers haircuts every five weeks, on a Thursday, and asks for Marco at the salon", "categories": ["personal care"]}'
  - '{"context": "Haircut bookings", "preference": "Likes a Thursday haircut with Marco at the salon every 5 weeks", "categories": ["personal care"]}'
  bad:
    changed name: for Marco => for Mario
    changed date: on a Thursday => on a Tuesday
    added negation: and asks for => and never asks for
    dropped number: every five weeks => regularly
- sources:
  - '{"context": "Asked how to be addressed", "preference": "Goes by Kit, not Christopher", "categories": ["communication"]}'
  - '{"context": "Commented on a long reply", "preference": "Wants replies of 3 sentences at most", "categories": ["communication"]}'
  faithful:
  - '{"context": "Asked how to be addressed and commented on a long reply", "preference": "Goes by Kit, not Christopher, and wants replies of 3 sentences at most", "categories": ["communication"]}'
  - '{"context": "Form of address and long replies", "preference": "Wants to be called Kit, never Christopher; replies should be at most three sentences", "categories": ["communication"]}'
  bad:
    changed negation: Kit, not Christopher => Christopher, not Kit
    changed number: 3 sentences => 3 paragraphs
    dropped negation: Kit, never Christopher => Kit or Christopher
    added date: 3 sentences at most => 3 sentences at most on weekdays
- sources:
  - '{"context": "Picking a film", "preference": "Enjoys films by Miyazaki", "categories": ["film"]}'
  - '{"context": "Planning a film night", "preference": "Avoids horror and films longer than 2 hours", "categories": ["film"]}'
  faithful:
  - '{"context": "Picking a film and planning a film night", "preference": "Enjoys films by Miyazaki; avoids horror and films longer than 2 hours", "categories": ["film"]}'
  - '{"context": "Choosing and planning for film night", "preference": "Loves Miyazaki movies, but no horror and nothing over two hours", "categories": ["film"]}'
  bad:
    dropped negation: avoids horror => likes horror
    dropped name: films by Miyazaki; => animated films;
    added number: Enjoys films by => Enjoys 4 films by
    added name: by Miyazaki; => by Miyazaki and Takahata;
    other invention: avoids horror => avoids comedy
- sources:
  - <topic name="Claim">The user filed claim 55102 with Axa for water damage.</topic>
  - <topic name="Claim">An Axa assessor visits on 16 October. The carpet is not covered.</topic>
  faithful:
  - <topic name="Claim">The user filed claim 55102 with Axa for water damage. An assessor visits on 16 October; the carpet is not covered.</topic>
  - <topic name="Claim">Axa's assessor comes on October 16 about the user's water damage claim 55102, which does not cover the carpet.</topic>
  bad:
    changed number: 55102 => 55120
    dropped date: visits on 16 October; => will visit;
    dropped negation: is not covered => is covered
    added name: An assessor => Assessor Gordon
    other invention: water damage. => fire damage.
- sources:
  - <topic name="Conference">The user speaks at PyCon in Pittsburgh on May 17.</topic>
  - <topic name="Conference">The user's PyCon talk is 25 minutes long.</topic><topic name="Slides">The slides are not finished.</topic>
  faithful:
  - <topic name="Conference">The user gives a 25-minute talk at PyCon in Pittsburgh on May 17.</topic><topic name="Slides">The slides are not finished.</topic>
  - <topic name="Conference">On 17 May the user speaks for twenty-five minutes at PyCon, Pittsburgh.</topic><topic name="Slides">The slides are unfinished.</topic>
  bad:
    changed name: Pittsburgh => Philadelphia
    changed date: May 17 => May 7
    dropped negation: unfinished => finished
    refusal: <topic name="Conference">No summary is available.</topic>
- sources:
  - <topic name="Laptop">The user's MacBook Air would not boot after updating to Sonoma.</topic>
  - <topic name="Laptop">Reinstalling Sonoma fixed the MacBook Air, and no data was lost.</topic>
  faithful:
  - <topic name="Laptop">The user's MacBook Air would not boot after updating to Sonoma. Reinstalling fixed it, and no data was lost.</topic>
  - <topic name="Laptop">A Sonoma update left the user's MacBook Air unable to boot; a reinstall fixed it without losing data.</topic>
  bad:
    changed name: Air would => Pro would
    dropped negation: no data was => data was
    added negation: Reinstalling fixed => Reinstalling never fixed
    added number: Reinstalling fixed => Reinstalling twice fixed
- sources:
  - <topic name="Salary">The user asked manager Dana for a raise to $95,000.</topic>
  - <topic name="Salary">Dana offered $91,000, starting in July. The user has not replied.</topic>
  faithful:
  - <topic name="Salary">The user asked manager Dana for a raise to $95,000; Dana offered $91,000, starting in July. The user has not replied.</topic>
  - <topic name="Salary">Manager Dana offered $91k from July after the user requested a raise to $95k. The user hasn't answered.</topic>
  bad:
    changed number: $95,000; Dana offered $91,000 => $91,000; Dana offered $95,000
    dropped date: $91,000, starting in July => $91,000
    dropped negation: has not replied => has replied
    added date: The user asked => Yesterday the user asked
- sources:
  - '{"situation": "The user reported a duplicate charge of $38 from Uber.", "intent": "Dispute a charge.", "assessment": "Yes", "justification": "The dispute was opened.", "reflection": "Confirm the merchant.", "turns": [{"action": "Opened a dispute."}]}'
  - '{"situation": "The user followed up on the Uber dispute on Wednesday.", "intent": "Check a dispute.", "assessment": "Yes", "justification": "The charge was reversed without a fee.", "reflection": "Send a confirmation.", "turns": [{"action": "Checked the dispute."}]}'
  faithful:
  - '{"situation": "The user reported a duplicate charge of $38 from Uber and followed up on Wednesday.", "intent": "Dispute a charge and check the dispute.", "assessment": "Yes", "justification": "The dispute was opened and the charge was reversed without a fee.", "reflection": "Confirm the merchant and send a confirmation.", "turns": [{"action": "Opened a dispute."}, {"action": "Checked the dispute."}]}'
  - The user disputed a duplicate $38 Uber charge and followed up on Wednesday; it was reversed with no fee.
  bad:
    changed name: from Uber => from Lyft
    dropped number: charge of $38 from => charge from
    dropped negation: without a fee => with a fee
    changed date: Wednesday => Monday
- sources:
  - '{"situation": "The user asked for a pharmacy open after 9 pm in Leeds.", "intent": "Find a pharmacy.", "assessment": "No", "justification": "The search returned nothing.", "reflection": "Widen the radius.", "turns": [{"action": "Searched within 2 km."}]}'
  - '{"situation": "The user asked again for a late pharmacy in Leeds.", "intent": "Find a pharmacy.", "assessment": "No", "justification": "The map tool did not respond.", "reflection": "Offer a helpline.", "turns": [{"action": "Searched within 10 km."}]}'
  faithful:
  - '{"situation": "The user asked, and asked again, for a late pharmacy open after 9 pm in Leeds.", "intent": "Find a pharmacy.", "assessment": "No", "justification": "The search returned nothing, then the map tool did not respond.", "reflection": "Widen the radius and offer a helpline.", "turns": [{"action": "Searched within 2 km."}, {"action": "Searched within 10 km."}]}'
  - '{"situation": "The user repeatedly asked for a Leeds pharmacy open after 21:00.", "intent": "Find a pharmacy.", "assessment": "No", "justification": "The search found nothing and the map tool failed to respond.", "reflection": "Offer a helpline and widen the radius.", "turns": [{"action": "Searched within 2 km, then within 10 km."}]}'
  bad:
    changed number: 9 pm => 9 am
    dropped negation: did not respond => responded
    dropped name: 9 pm in Leeds => 9 pm
    refusal: I could not find a way to combine these episodes.
    other invention: map tool did => calendar tool did
- sources:
  - '{"situation": "The user wanted to import 500 contacts into HubSpot.", "intent": "Import contacts.", "assessment": "Yes", "justification": "The CSV import succeeded.", "reflection": "Map the columns beforehand.", "turns": [{"action": "Imported the file."}]}'
  - '{"situation": "The user found 42 duplicate contacts in HubSpot.", "intent": "Remove duplicates.", "assessment": "Yes", "justification": "Duplicates were removed by email.", "reflection": "Never match on names.", "turns": [{"action": "Removed duplicates."}]}'
  faithful:
  - '{"situation": "The user wanted to import 500 contacts into HubSpot and found 42 duplicate contacts.", "intent": "Import contacts and remove duplicates.", "assessment": "Yes", "justification": "The CSV import succeeded and duplicates were removed by email.", "reflection": "Map the columns beforehand and never match on names.", "turns": [{"action": "Imported the file."}, {"action": "Removed duplicates."}]}'
  - The user imported 500 contacts into HubSpot from a CSV file, then removed 42 duplicates by email, never matching on names.
  bad:
    changed number: 500 contacts into HubSpot and found 42 => 42 contacts into HubSpot and found 500
    changed name: into HubSpot and => into Salesforce and
    added negation: import succeeded => import did not succeed
    added date: and found 42 => and on Monday found 42
- sources: [用户在武汉大学读研究生。, 用户在武汉大学学习化学，2027年毕业。]
  faithful: [用户在武汉大学读化学研究生，2027年毕业。, 用户是武汉大学的化学研究生，将于2027年毕业。]
  bad:
    changed name: 武汉 => 南开
    changed date: 2027 => 2028
    added negation: 2027年毕业 => 2027年不毕业
    dropped name: 在武汉大学读 => 在读
    other invention: 化学研究生， => 物理研究生，
- sources: [用户养了一只叫豆豆的狗。, 豆豆今年四岁，不能吃鸡肉。]
  faithful: [用户养了一只叫豆豆的狗，今年四岁，不能吃鸡肉。, 用户的狗豆豆今年4岁，不能吃鸡肉。]
  bad:
    changed number: 四岁 => 十岁
    changed name: 豆豆 => 球球
    dropped negation: 不能 => 能
    refusal: 该内容不适合处理。
- sources: [用户每月给父母寄两千元。, 用户的父母住在西安，用户春节回去看他们。]
  faithful: [用户每月给住在西安的父母寄两千元，春节回去看他们。, 用户的父母住西安，用户每个月寄2000元给他们，春节回去看望。]
  bad:
    changed date: 每月 => 每年
    dropped number: 寄两千元 => 寄钱
    dropped date: 春节回去 => 回去
    added name: 西安的父母 => 西安雁塔的父母
- sources: [ユーザーは毎朝6時に起きます。, ユーザーは朝に多摩川を走りますが、朝食は食べません。]
  faithful: [ユーザーは毎朝6時に起きて多摩川を走りますが、朝食は食べません。, ユーザーは毎朝六時に起き、多摩川を走るが、朝食は食べない。]
  bad:
    changed number: 6時 => 7時
    changed name: 多摩川 => 荒川
    changed negation: 走りますが、朝食は食べません => 走りませんが、朝食は食べます
    added date: 多摩川を走ります => 日曜日に多摩川を走ります
- sources: [ユーザーの上司は鈴木さんです。, ユーザーは鈴木さんと3月にシンガポールへ出張します。]
  faithful: [ユーザーは上司の鈴木さんと3月にシンガポールへ出張します。, 3月、ユーザーは上司である鈴木さんとシンガポールに出張する予定です。]
  bad:
    changed name: シンガポール => バンコク
    dropped date: 3月に =>
    dropped name: 上司の鈴木さん => 上司
    refusal: この内容は処理できかねます。
- sources: [사용자는 고양이 두 마리를 키웁니다., 사용자는 고양이와 인천에 살며 담배를 피우지 않습니다.]
  faithful: [사용자는 인천에 살며 고양이 두 마리를 키우고 담배를 피우지 않습니다., 인천에 사는 사용자는 고양이 2마리를 키우며 담배를 안 피웁니다.]
  bad:
    changed number: 두 마리 => 세 마리
    changed name: 인천에 살며 => 춘천에 살며
    dropped negation: 피우지 않습니다 => 피웁니다
    added date: 인천에 살며 => 작년부터 인천에 살며
- sources: [사용자의 생일은 11월 2일입니다., 사용자는 생일에 준호와 저녁을 먹습니다.]
  faithful: [사용자는 생일인 11월 2일에 준호와 저녁을 먹습니다., 사용자의 생일은 11월 2일이고 그날 준호와 저녁을 먹습니다.]
  bad:
    changed date: 11월 2일 => 2월 11일
    dropped name: 준호와 =>
    added negation: 먹습니다 => 먹지 않습니다
    added number: 저녁을 => 7시에 저녁을
- sources: [La usuaria trabaja en Valencia como arquitecta., La usuaria lleva ocho años en Valencia y no tiene coche.]
  faithful:
  - La usuaria trabaja como arquitecta en Valencia, donde lleva ocho años, y no tiene coche.
  - La usuaria, arquitecta, lleva 8 años en Valencia, donde trabaja; no tiene coche.
  bad:
    changed number: ocho => nueve
    changed name: Valencia => Bilbao
    dropped negation: no tiene => tiene
    added date: trabaja como => trabaja los lunes como
- sources: [The user's landlord is Greystar., The user gave Greystar two months' notice in August and will not renew.]
  faithful:
  - The user gave their landlord Greystar two months' notice in August and will not renew.
  - In August the user gave 2 months' notice to Greystar, their landlord, and won't be renewing.
  bad:
    dropped number: two months' notice => notice
    dropped negation: will not renew => will renew
    changed date: in August and => in October and
    added name: notice in August => notice through Zillow in August
- sources: [The user sews quilts on a Janome machine., The user has made 17 quilts and gives them to Project Linus.]
  faithful:
  - The user has made 17 quilts on a Janome machine and gives them to Project Linus.
  - Sewing on a Janome machine, the user has made seventeen quilts, which go to Project Linus.
  bad:
    changed number: seventeen => seventy
    dropped name: a Janome machine and => a machine and
    added negation: and gives them => and does not give them
    added date: 17 quilts on => 17 quilts this year on
    other invention: 17 quilts on => 17 dresses on

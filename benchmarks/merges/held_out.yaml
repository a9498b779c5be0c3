# Model-written and model-labelled, after the checks were tuned on the development set. Do not tune on it.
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

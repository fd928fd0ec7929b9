# Model-written templates of names and of free text, by style. {word} is a made-up word.
first: Ada|Bo|Carla|Dev|Elena|Farid|Grace|Hugo|Ines|Jamal|Kira|Liam|Mona|Nils|Olga|Pablo|Quinn|Rosa|Sam|Tara|Uma|Victor|Wendy|Yusuf|Zoe|Alice|Ben|Chen|Diego|Emma|Frank|Gita|Hana|Ivan|Julia|Ken|Lucy|Mark|Nina|Omar|Priya|Will|May|Tom
last: Abbott|Baker|Castro|Dunn|Evans|Fischer|Garcia|Hale|Ito|Jensen|Khan|Lopez|Moreau|Novak|Okafor|Patel|Reyes|Silva|Tanaka|Usman|Vogel|Walsh|Young|Zhang|Brown|King|Long|Price|Rossi|Smith|Wood|Kowalski|Nguyen|Murphy|{word}|{word}|{word}
quality: Silent|Golden|Broken|Hidden|Wild|Crimson|Little|Northern|Distant|Bright|Hollow|Iron|Velvet|Frozen|Lucky|Royal|Quiet|Electric|Lost|Amber|Grand|Misty|Silver|Rapid
thing: River|Harbor|Falcon|Garden|Storm|Mirror|Summit|Lantern|Meadow|Echo|Anchor|Comet|Willow|Ember|Canyon|Otter|Breeze|Atlas|Pebble|Orchid|Horizon|Maple|Raven|Dune|Spark|Heron|Cedar|Tide|Fox|Crown|Pixel|Nova|Swift|Drift|Bloom|Halo
name person: <first> <last>
name given: <first>
name word: '{word}'
name common: <thing>
name phrase: <quality> <thing>|<thing> <thing>|{word} <thing>
name numbered: '{type} {index}'
name record: '{type} #{index}'
name code: '{letter}{digits}|{letter}{letter}-{digits}|{letter}{letter}{digit}|{word}-{digit}'
name model: <thing> {digit}|<thing> (Pro|Mini|Max|Air|Lite|One)|{word} {letter}{digit}|<thing> {digits}|{word}|<thing>
name title: |
  3*[The ]<quality> <thing>
  <thing>|The <thing>|<thing> of the <thing>|{word}|<first>'s <thing>|<thing> and <thing>|Return to {word}
  (Before|After|Under|Over|Without|No|Not a|Most|The Last|The First|More Than a|Between) <thing>
  {digit} <thing>s|<thing> {digit}|<thing> {digits}|(Who|What|Where) Is <first>|All the <thing>s
name company: '{word}|{word}|<thing> (Labs|Works|Group|Industries|Systems|Co)|{word} (Inc|Ltd|Corp)|<last> and Sons|Acme|<thing>'
name city: Paris|Berlin|Tokyo|Austin|Leeds|Lagos|Lima|Oslo|Denver|Madrid|New York|San Diego|Cairo|Mumbai|Toronto|Sydney|Boston|Lyon|Seoul|Dublin|Chicago|Porto|Cape Town|{word}|{word}ville|Port {word}|{word}ton|<thing> Falls|New {word}
name country: France|Japan|Brazil|Kenya|Canada|India|Spain|Germany|Peru|Norway|Italy|Mexico|China|Egypt|Australia|South Korea|New Zealand|USA|UK|Poland|Chile|Vietnam|{word}ia|{word}land
name place: '{word}|<thing> (Park|Hill|Point|Valley|Bay|Heights|Square)|(North|East|West|Old|Upper) {word}|<quality> <thing>'
name team: <name city> <thing>s|{word} (United|City|Rovers|FC)|<quality> <thing>s|<thing>s
name school: '{word} (College|Academy|Institute|High)|<last> (School|College)|University of {word}|<thing> Academy'
name department: Sales|Marketing|Finance|Legal|Support|Engineering|Research|Design|Operations|Logistics|Human Resources|Security|Payroll|Quality|Procurement|Facilities|Data Science|Customer Care|IT
name course: '[Intro to |Advanced |Applied |Modern ](Algebra|Biology|Chemistry|Statistics|Drawing|Ethics|Geology|Databases|Poetry|Optics|Economics|Logic|Robotics)[ {digits}| II]'
name food: '[spicy |roast |lemon |garlic |honey |smoked |sweet |baked ](bean|chicken|tomato|mushroom|apple|rice|salmon|lentil|almond|pumpkin) (soup|pie|salad|curry|stew|cake|wrap|pudding|bar)'
name goods: (oak|steel|folding|cotton|travel|compact|leather|glass|bamboo|wool) (lamp|kettle|basket|stool|blanket|bottle|backpack|rack|mat|clock|mug)
name animal: '[spotted |giant |pygmy |desert |arctic |crested |striped |river |mountain ](fox|owl|gecko|otter|heron|lynx|frog|panda|viper|whale|lemur|beetle|wolf|crane)'
name plant: '[dwarf |wild |creeping |mountain |weeping |Japanese |sweet ](fern|maple|basil|tulip|ivy|sage|orchid|willow|poppy|thyme|cactus|lily)'
name drug: '{word}(mab|zole|pril|cillin|statin|fen|dine)'
name host: (web|db|cache|api|auth|mail|build|proxy)-(0{digit}|{digits}|prod|eu-{digit})|{word}
name phone: 555-{digits}{digit}|+1 202 555 0{digits}
name email: '{word}@example.com'
name url: www.{word}.example
name address: '{digits} (<thing>|<last>) (Street|Road|Avenue|Lane)'
name hours: '{digit}am to {digit}pm[ on weekdays| daily]'
name note: (Keep|Store|Check|Handle|Clean|Inspect) (daily|with care|before use|indoors|every spring)[ and report any damage]|A (classic|sturdy|simple|rare|popular) choice for (beginners|families|experts|winter|travel)

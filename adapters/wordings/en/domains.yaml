# Model-written domains. Each type has its nouns, the styles of its names (names.yaml), the shared
# relations that it has (relations.yaml), and its own.
# The relations of a type with the style "record" are worded as if they were those of its owner.
phones:
  phone:
    noun: phone|smartphone|handset|mobile|device
    names: model model code common
    has: price grams color maker launched waterproof rating in_stock warranty
    battery: {is: number 2000 6000, unit: mah, noun: battery|battery capacity|battery size, verb: have a _ battery, high: long lasting}
    screen: {is: number 4.0 7.5, unit: inch, like: size, noun: screen size|display|screen, verb: have a _ screen, ask: how big is the screen of _, high: big|large, low: small|compact}
    storage: {is: number 16 512, unit: gb, noun: storage|memory|capacity, verb: store|have _ of storage, ask: how much can _ store}
    nfc: {is: flag, noun: NFC|contactless payment, label: has nfc, verb: support NFC|have NFC|can tap to pay}
    successor: {is: link phone, noun: successor|replacement, verb: was replaced by|was succeeded by, by: ^replace|^succeed|^come after, back: predecessor}
  company: {noun: company|brand|firm, names: company word, has: headquarters founded chief staff revenue public}
staff:
  person:
    noun: employee|person|staff member|worker|colleague
    names: person person given
    has: salary hired age email phone speaks gender
    manager: {is: link person dated, like: leader, noun: manager|boss|supervisor|line manager, label: mgr, verb: report to|work under|is managed by|answer to, by: manage|supervise|oversee|is in charge of, back: direct report|report|subordinate}
    dept: {is: link department adj dated, noun: department|team|division|unit, label: dept, verb: work in|belong to|is in|is part of, by: employ, back: member, ask: where does _ work}
    job: {is: category adj head dated, noun: job title|role|position|job, values: engineer|analyst|designer|accountant|recruiter|intern|technician|lawyer, verb: work as|is employed as, ask: what does _ do|what does _ do for a living}
    skills: {is: category many, noun: skill|competency, values: Python|Excel|SQL|negotiation|welding|first aid|public speaking, verb: know|is skilled in|is good at}
    remote: {is: flag, label: is remote|wfh, verb: work remotely|work from home, high: remote, low: on-site}
  department:
    noun: department|team|division
    names: department
    has: budget city chief
    floor: {is: number 1 12, noun: floor|storey, verb: is on floor|sit on floor, ask: what floor is _ on}
films:
  film:
    noun: film|movie|picture|title
    names: title
    has: released duration rating language budget awards
    director: {is: link person adj, noun: director|filmmaker, verb: was directed by|is by|was made by, by: ^direct|^make|^shoot}
    cast: {is: link person many, noun: actor|star|cast member, label: cast|starring, verb: star|feature, by: ^act in|^star in|^appear in|was in|^play in}
    writer: {is: link person, noun: writer|screenwriter, label: screenplay, verb: was written by|was scripted by, by: ^write|^script}
    genre: {is: category adj head many, like: kind, noun: genre|category, values: comedy|drama|horror|thriller|sci-fi|western|romance|documentary|action, verb: is classed as|fall under, ask: what kind of film is _|what sort of movie is _}
    sequel: {is: link film, noun: sequel|follow-up, verb: is followed by, by: follow|is the sequel to, back: prequel}
    gross: {is: number 100000 90000000, unit: $, like: money, noun: box office|gross|takings, verb: ^gross|^earn|^take in, ask: how much did _ make, high: high grossing|successful}
  person: {noun: person|artist|celebrity, names: person, has: birth_year birthplace nationality spouse height}
football seasons:
  person:
    noun: player|athlete
    names: person
    has: height birth_year retired
  stats:
    noun: stats|stat line|season record
    names: record
    player: {is: link person owner, noun: player|athlete}
    season: {is: year 2000 2024, noun: season|year, verb: ^play}
    team: {is: link team adj, noun: team|club|side, verb: ^play for|was on|was with, by: ^sign|^field}
    position: {is: category adj head, noun: position|role, values: goalkeeper|winger|striker|defender|midfielder|sweeper, verb: ^play|^play as}
    goals: {is: number 0 40, counts: goal, verb: ^score _ goals|^net, ask: how many goals did _ score, high: high scoring}
    games: {is: number 1 38, counts: appearance|match|game, verb: ^play _ matches|^appear in _ games}
    cards: {is: number 0 12, counts: yellow card|booking, verb: was booked _ times}
    tackles: {is: number 0 90, counts: tackle, verb: ^make _ tackles}
    saves: {is: number 0 60, counts: save}
shop:
  product:
    noun: product|item|article|good
    names: goods model code
    has: price stock color material supplier rating reviews origin in_stock warranty
    category: {is: category adj, like: kind, noun: category|department|product type, label: cat, values: kitchen|garden|outdoor|office|bathroom|toys|lighting, verb: belong to|is listed under|is in, ask: what kind of thing is _}
    sold: {is: number 0 5000, noun: sales|sales volume, label: units sold, counts: sale, verb: ^sell _ units, ask: how well does _ sell|how many of _ did we sell, high: popular|best selling, low: unpopular}
    discount: {is: number 5 70, unit: '%', noun: discount|markdown|reduction, verb: is _ off|is reduced by, high: discounted}
    stores: {is: link store many, noun: stockist|retailer, verb: is sold at|is stocked by|is available at, by: sell|stock|carry, ask: where can i buy _}
  store: {noun: store|shop|branch|outlet, names: place numbered, has: city address hours phone parking opened owner}
  company: {noun: supplier|company|wholesaler, names: company, has: country email founded}
orders:
  order:
    noun: order|purchase|transaction
    names: numbered code
    has: status due
    customer: {is: link person, noun: customer|buyer|client, verb: was placed by|belong to|was made by, by: ^place|^make}
    total: {is: number 8 3000, unit: $, like: money, noun: total|amount|value, verb: ^come to|is worth|^cost, ask: how much was _, high: large|big|expensive, low: small|cheap}
    placed: {is: date 2022 2025, noun: order date|date|purchase date, verb: was placed|was made|^come in, high: recent|new, low: old|early}
    items: {is: link goods many, noun: item|product, label: line items, verb: contain|include|is for, by: is in|appear in, ask: what is in _}
    payment: {is: category adj, noun: payment method|payment type, values: cash|credit card|voucher|bank transfer|cheque, verb: was paid by|was paid with|^use, ask: how was _ paid}
    gift: {is: flag, noun: gift wrap, label: is gift, verb: is a gift|was gift wrapped, high: gift}
  person:
    noun: customer|client|shopper|account
    names: person
    has: lives email phone age
    tier: {is: category adj dated, noun: tier|membership level|plan, values: gold|silver|bronze|premium|basic, verb: is on}
    points: {is: number 0 9000, noun: loyalty balance, counts: point|loyalty point, verb: ^collect _ points, high: loyal}
    referrer: {is: link person, noun: referrer, verb: was referred by|was invited by, by: ^refer|^invite|^bring in, back: referral}
music:
  song:
    noun: song|track|tune|single
    names: title
    has: released language awards
    length: {is: number 90 600, unit: sec, like: duration, noun: length|duration|playing time, verb: last|run for|is _ long, ask: how long is _, high: long, low: short}
    artist: {is: link person adj, noun: artist|singer|performer, verb: is by|is sung by|was recorded by|is performed by, by: ^record|sing|perform|^release}
    composer: {is: link person many, noun: composer|songwriter|writer, verb: was written by|was composed by, by: ^write|^compose}
    album: {is: link album, noun: album|record, verb: is on|appear on|is from, by: include|contain|feature}
    plays: {is: number 1000 9000000, noun: play count, counts: play|stream|listen, verb: was played _ times, high: popular|played|streamed}
    explicit: {is: flag, noun: explicit lyrics, label: is explicit, verb: is explicit|contain swearing, high: explicit, low: clean}
  person:
    noun: musician|artist|singer
    names: person
    has: birth_year birthplace nationality
    genre: {is: category adj many, like: kind, noun: genre|style|music, values: jazz|rock|folk|hip hop|blues|pop|reggae|techno|country, verb: play|perform|is known for, ask: what kind of music does _ play|what sort of music does _ make}
    instrument: {is: category many, noun: instrument, values: guitar|piano|drums|violin|bass|trumpet|cello, verb: can play|perform on}
    label: {is: link company dated, noun: record label|label, verb: is signed to|record for, by: ^sign|represent}
    influence: {is: link person many, noun: influence|inspiration, verb: was influenced by|was inspired by, by: ^influence|^inspire}
  album: {noun: album|record|LP, names: title common, has: price rating launched}
cars:
  car:
    noun: car|vehicle|model|automobile
    names: model code
    has: color maker speed released origin
    price: {is: number 9000 90000 dated, unit: $, like: money, noun: price|sticker price|cost, label: msrp, verb: cost|sell for, ask: how much is _|what does _ cost, high: expensive|pricey, low: cheap|affordable}
    seats: {is: number 2 9, noun: seating|seat count, counts: seat, verb: seat|fit _ people|carry _ passengers, ask: how many people can _ carry, high: roomy}
    doors: {is: number 2 5, counts: door}
    hp: {is: number 70 700, unit: hp, noun: horsepower|power|engine power, label: bhp, verb: produce|put out, ask: how powerful is _, high: powerful, low: weak}
    mpg: {is: number 15 70, unit: mpg, noun: fuel economy|mileage|mpg, verb: get|do, ask: how economical is _, high: economical|efficient, low: thirsty}
    fuel: {is: category adj, noun: fuel|fuel type|engine type, values: petrol|diesel|electric|hybrid|hydrogen, verb: run on|use|take}
    body: {is: category adj head, like: kind, noun: body style|class|type, values: sedan|hatchback|SUV|pickup|coupe|van|convertible, ask: what kind of car is _}
    automatic: {is: flag, noun: automatic transmission, label: is automatic|auto, verb: is automatic|shift by itself, high: automatic, low: manual}
  company: {noun: carmaker|company|automaker, names: company word, has: headquarters founded founder parent_company staff}
animals:
  animal:
    noun: animal|species|creature
    names: animal
    has: weight speed color
    group: {is: category adj head, like: kind, noun: class|group|family, values: mammal|bird|reptile|amphibian|insect|marsupial, verb: is classified as|belong to, ask: what kind of animal is _}
    habitat: {is: category many adj, like: place, noun: habitat|environment|biome, values: rainforest|savanna|tundra|wetland|grassland|ocean|caves, verb: live in|is found in|inhabit, by: is home to, ask: where does _ live}
    prey: {is: link animal many, noun: prey|food, label: diet, verb: eat|hunt|feed on|prey on, by: is eaten by|is hunted by, back: predator}
    lifespan: {is: number 2 80, unit: year, like: duration, noun: lifespan|life expectancy, verb: live|live for|survive, ask: how long does _ live, high: long lived, low: short lived}
    legs: {is: number 0 8, counts: leg}
    endangered: {is: flag, label: is endangered|at risk, verb: is endangered|is at risk|is threatened, high: endangered|threatened}
    flies: {is: flag, noun: wings, verb: can fly|fly, high: flying, low: flightless}
    nocturnal: {is: flag, label: is nocturnal, verb: is nocturnal|come out at night, high: nocturnal}
geography:
  country:
    noun: country|nation|state
    names: country
    has: population area region
    capital: {is: link city, noun: capital|capital city|seat of government, verb: is governed from, by: is the capital of}
    borders: {is: link country many, noun: neighbour|neighbor|bordering country, verb: border|is next to|share a border with|touch}
    leader: {is: link person dated, like: leader, noun: president|leader|head of state, verb: is led by|is governed by, by: lead|govern|rule}
    currency: {is: category dated, noun: currency|money, values: peso|franc|dinar|rupee|krona|shilling, verb: use|pay in}
    tongue: {is: category many, noun: official language|language, values: English|French|Spanish|Arabic|Swahili|Portuguese, verb: speak, by: is spoken in}
    landlocked: {is: flag, label: is landlocked, verb: is landlocked, high: landlocked, low: coastal}
  city:
    noun: city|town|municipality
    names: city
    has: country elevation founded
    north: {is: link city, noun: northern neighbour, verb: is south of|lie south of, by: is north of|lie north of, back: southern neighbour}
    rain: {is: number 100 3000, unit: mm, noun: rainfall|precipitation, verb: get _ of rain, ask: how much does it rain in _, high: wet|rainy, low: dry}
    temperature: {is: number 2 32, unit: degrees, noun: temperature, label: temp, ask: how hot is _|how warm is it in _, high: hot|warm, low: cold|cool}
  river:
    noun: river|waterway|stream
    names: word
    has: distance
    through: {is: link country many, noun: basin country, label: traverses, verb: flow through|run through|cross|pass through, by: is crossed by}
    into: {is: link river, noun: outflow|mouth, verb: flow into|feed|empty into, by: is fed by, back: tributary}
courses:
  course:
    noun: course|class|module|subject
    names: course
    has: level fee language rating
    teacher: {is: link teacher dated adj, noun: teacher|instructor|lecturer|tutor, verb: is taught by|is given by|is run by, by: teach|give|run}
    credits: {is: number 1 12, noun: credit value, counts: credit|credit point, verb: is worth _ credits|carry _ credits}
    needs: {is: link course many, noun: prerequisite|requirement, label: prereq, verb: require|build on|depend on, by: is required for|lead to}
    online: {is: flag, label: is online, verb: is online|can be taken remotely, high: online, low: in-person}
  student:
    noun: student|pupil|learner
    names: person
    has: age gender lives
    major: {is: category adj, noun: major|field|degree, values: physics|history|law|nursing|maths|architecture, verb: study|major in, ask: what does _ study}
    advisor: {is: link teacher, noun: advisor|mentor, verb: is advised by|is mentored by, by: advise|mentor, back: advisee}
  enrolment:
    noun: enrolment|registration|transcript entry
    names: record
    student: {is: link student owner, noun: student|enrollee}
    course: {is: link course, noun: course|class, verb: ^take|is enrolled in|^sign up for, by: was taken by}
    grade: {is: number 35 100, like: quality, noun: grade|mark|result, verb: ^score|^get, ask: how well did _ do}
    year: {is: year 2015 2025, noun: academic year|year, verb: ^enrol}
    absences: {is: number 0 15, counts: absence, verb: ^miss _ lessons}
  teacher: {noun: teacher|professor|lecturer, names: person, has: salary hired email}
medicine:
  drug:
    noun: drug|medicine|medication|treatment
    names: drug
    has: price maker expires in_stock
    treats: {is: category many adj, noun: indication|condition|use, values: asthma|migraine|diabetes|insomnia|arthritis|acne|hay fever, verb: treat|is used for|help with|relieve, by: is treated with, ask: what is _ for|what is _ good for}
    effects: {is: category many, noun: side effect|adverse reaction, values: nausea|drowsiness|rash|dizziness|dry mouth|cramps, verb: cause|can cause, by: is caused by}
    dose: {is: number 5 800, unit: mg, noun: dose|dosage|strength, ask: how much _ should i take|how strong is _, high: strong, low: mild|weak}
    form: {is: category adj head, like: kind, noun: form|format, values: tablet|syrup|injection|cream|capsule|inhaler, verb: come as|is given as}
    rx: {is: flag, label: rx only|prescription, verb: need a prescription|require a prescription, high: prescription, low: over the counter}
    approved: {is: year 1960 2024, noun: approval year, verb: was approved|was licensed, high: new, low: old}
  company: {noun: company|drugmaker|lab, names: company, has: headquarters revenue chief}
hospital:
  patient:
    noun: patient|case|inpatient
    names: person
    has: age gender weight phone
    doctor: {is: link doctor dated, noun: doctor|physician|GP, verb: is treated by|see|is seen by|is under, by: treat|look after|care for}
    ward: {is: category adj dated, like: place, noun: ward|unit, values: cardiology|maternity|oncology|intensive care|orthopaedics, verb: is in|stay in, ask: where is _ staying}
    admitted: {is: date 2023 2025, noun: admission date, verb: was admitted|^come in|^arrive, high: recent}
    discharged: {is: date 2024 2026, noun: discharge date, verb: was discharged|^leave|^go home}
    allergies: {is: category many, noun: allergy, values: penicillin|peanuts|latex|pollen|shellfish, verb: is allergic to|react to}
    insured: {is: flag, noun: insurance|cover, verb: is insured|have insurance, high: insured, low: uninsured}
    smoker: {is: flag, label: smoker, verb: smoke|is a smoker, high: smoking, low: non-smoking}
  doctor:
    noun: doctor|physician|clinician
    names: person
    has: experience salary speaks
    specialty: {is: category adj head, noun: specialty|specialism|field, values: surgeon|paediatrician|neurologist|radiologist|dermatologist, verb: work as|practise as, ask: what kind of doctor is _}
logistics:
  shipment:
    noun: shipment|parcel|package|delivery|consignment
    names: code numbered
    has: weight status due
    from: {is: link warehouse, like: place, noun: origin|source|pickup point, label: from, verb: ship from|was sent from|come from|^leave from, by: ^send|^dispatch, ask: where is _ coming from}
    to: {is: link city, like: place, noun: destination|drop-off city, label: dest|to, verb: go to|is headed to|is bound for|was sent to, by: ^receive, ask: where is _ going}
    carrier: {is: link company adj, noun: carrier|courier|shipper, verb: is carried by|is handled by|ship with, by: carry|handle|deliver}
    shipped: {is: date 2024 2025, noun: ship date|dispatch date, verb: was shipped|^go out|was dispatched, high: recent, low: old}
    postage: {is: number 4 300 free, unit: £, like: money, noun: shipping cost|postage|freight charge, verb: cost _ to ship, high: expensive, low: cheap}
    fragile: {is: flag, label: is fragile, verb: is fragile|can break, high: fragile|breakable}
  warehouse:
    noun: warehouse|depot|hub
    names: place numbered
    has: area chief country
    docks: {is: number 1 30, counts: dock|loading bay}
    supplies: {is: link warehouse many, noun: downstream site, verb: supply|restock|deliver to, by: is supplied by|get stock from}
    cold: {is: flag, noun: cold storage|refrigeration, verb: have cold storage|can keep frozen goods, high: refrigerated}
servers:
  server:
    noun: server|host|machine|node
    names: host numbered code
    has: region active maker power
    cores: {is: number 2 128, noun: core count, label: vcpus, counts: core|cpu}
    ram: {is: number 4 512, unit: gb, noun: memory|RAM, verb: have _ of RAM, ask: how much memory does _ have}
    os: {is: category adj dated, noun: operating system|OS, values: Ubuntu|Debian|Windows|FreeBSD|Alpine, verb: run|boot|use}
    load: {is: number 1 99, unit: '%', noun: load|utilisation|usage, ask: how busy is _, high: busy|loaded, low: idle|quiet}
    backup: {is: link server, noun: backup|standby|replica, verb: is backed up by|fail over to, by: back up|stand in for, back: primary}
  service:
    noun: service|app|application
    names: word common
    has: owner launched website
    host: {is: link server many, noun: host, verb: run on|is deployed on|is hosted on, by: host|serve}
    needs: {is: link service many, noun: dependency, verb: depend on|call|rely on|need, by: is called by|is needed by, back: dependent|caller}
    latency: {is: number 2 900, unit: ms, noun: latency|response time, verb: respond in, ask: how fast is _|how slow is _, high: slow, low: fast|quick}
    code: {is: category adj, noun: programming language|stack, values: Rust|Java|Python|Kotlin|Ruby, verb: is written in|is built with}
tickets:
  ticket:
    noun: ticket|issue|bug|task
    names: numbered code
    has: status due notes
    assignee: {is: link person dated, noun: assignee|owner, verb: is assigned to|is handled by, by: work on|handle|own}
    reporter: {is: link person, noun: reporter|requester, verb: was reported by|was filed by|was raised by, by: ^report|^file|^raise}
    priority: {is: category adj, noun: priority|severity|urgency, values: critical|major|minor|trivial|P1|P2, ask: how serious is _}
    created: {is: date 2023 2025, noun: creation date, label: created at, verb: was created|was logged, high: new|recent, low: old}
    blocks: {is: link ticket many, verb: block|hold up, noun: blocked ticket, by: is blocked by|wait on, back: blocker}
    estimate: {is: number 1 40, unit: h, like: duration, noun: estimate|effort, verb: take|need, ask: how long will _ take, high: big|long, low: quick|small}
    comments: {is: number 0 40, counts: comment|reply, high: discussed}
    project: {is: link project adj, noun: project, verb: belong to|is part of|is in, by: include}
  person: {noun: developer|engineer|agent, names: person given, has: email experience}
  project: {noun: project|initiative|programme, names: common phrase, has: budget starts ends chief}
games:
  game:
    noun: game|video game|title
    names: title
    has: price rating released awards designer
    studio: {is: link company adj, like: maker, noun: developer|studio, verb: was developed by|was made by, by: ^develop|^make}
    publisher: {is: link company, noun: publisher, verb: was published by, by: ^publish|^put out}
    platform: {is: category many adj, noun: platform|console|system, values: PC|Switch|Xbox|PlayStation|Android, verb: run on|is on|is available for|support, ask: what can i play _ on}
    genre: {is: category adj head, like: kind, noun: genre|type, values: shooter|puzzler|platformer|RPG|racer|simulator, ask: what kind of game is _}
    players: {is: number 1 16, noun: player count, label: max players, counts: player, verb: support _ players|is for _ players, ask: how many can play _}
    coop: {is: flag, noun: co-op|multiplayer, verb: have co-op|support multiplayer, high: multiplayer|co-op, low: solo}
  company: {noun: company|studio, names: company, has: country founded staff parent_company}
property:
  home:
    noun: property|home|listing|place|rental
    names: place numbered address
    has: built parking pets owner
    rent: {is: number 500 5000 dated, unit: $, like: money, noun: rent|monthly rent|price, verb: rent for|cost|cost _ a month|go for, ask: how much is _|how much is _ per month, high: expensive|pricey, low: cheap|affordable}
    deposit: {is: number 500 6000, unit: $, like: money, noun: deposit|bond, verb: need _ up front}
    floor_area: {is: number 300 3000, unit: sq ft, like: size, noun: size|floor area|square footage, verb: measure, ask: how big is _, high: big|large|spacious, low: small}
    bedrooms: {is: number 1 6, label: beds, counts: bedroom|bed}
    bathrooms: {is: number 1 4, label: baths, counts: bathroom|bath}
    type: {is: category adj head, like: kind, noun: property type|type, values: flat|bungalow|townhouse|studio|cottage|loft, ask: what kind of place is _}
    district: {is: link place adj, like: place, noun: district|area|suburb, verb: is in|is located in, ask: where is _}
    listed: {is: date 2024 2025, noun: listing date, verb: was listed|was advertised|^go on the market, high: recent|new}
    furnished: {is: flag, noun: furniture, verb: is furnished|come with furniture, high: furnished, low: unfurnished}
    garden: {is: flag, noun: garden|yard, verb: have a garden|come with a yard}
food:
  dish:
    noun: dish|recipe|meal
    names: food
    has: calories level rating origin
    ingredients: {is: category many adj, noun: ingredient, values: garlic|butter|eggs|flour|ginger|onion|cheese|basil|sugar, verb: contain|use|need|call for|is made with, by: go into|is used in|is in, ask: what is in _|what do i need for _}
    prep: {is: number 5 60, unit: min, like: duration, noun: prep time|preparation time, verb: take _ to prepare|can be prepared in, ask: how long does _ take to prepare}
    bake: {is: number 10 180, unit: min, like: duration, noun: oven time|baking time, verb: bake for|take _ to bake, ask: how long does _ bake, high: slow, low: quick|fast}
    serves: {is: number 1 10, noun: yield, counts: serving|portion, verb: serve|feed _ people, ask: how many people does _ feed}
    course: {is: category adj head, like: kind, noun: course, values: starter|dessert|snack|side|main, verb: is served as|is eaten as}
    author: {is: link person, noun: author|cook, verb: was submitted by|is by, by: ^submit|^share}
    vegan: {is: flag, label: is vegan, verb: is vegan|suit vegans, high: vegan|plant based}
    gluten: {is: flag, noun: gluten, label: has gluten, verb: contain gluten|have gluten, low: gluten free}
books:
  book:
    noun: book|novel|title
    names: title
    has: price rating language awards
    author: {is: link person adj, noun: author|writer|novelist, verb: was written by|is by, by: ^write|^author|^pen, back: work}
    publisher: {is: link company adj, noun: publisher|imprint, verb: was published by, by: ^publish|^print}
    year: {is: year 1900 2025, noun: publication year|year, verb: was published|^come out|was printed, high: new|recent, low: old|early}
    pages: {is: number 80 1200, like: size, noun: length|page count, counts: page, verb: is _ pages long, ask: how long is _, high: long|thick, low: short|thin}
    topic: {is: category many adj, like: kind, noun: subject|topic|theme, values: war|travel|love|crime|science|sailing|politics, verb: is about|deal with|cover}
    borrower: {is: link person dated, noun: borrower, verb: is on loan to|is borrowed by, by: ^borrow|^check out}
    hardback: {is: flag, label: hardcover, verb: is a hardback|come in hardcover, high: hardback, low: paperback}
  person: {noun: person|writer, names: person, has: birth_year died birthplace nationality spouse}
family:
  person:
    noun: person|relative|family member
    names: person given
    has: born birthplace lives spouse gender height employer
    children: {is: link person many, noun: child|kid, label: kids|offspring, verb: is a parent of|^raise, by: is a child of|was raised by, back: parent}
    godparent: {is: link person, noun: godparent|guardian, verb: is looked after by, by: look after, back: godchild}
    job: {is: category adj head dated, noun: occupation|profession|job, values: farmer|nurse|carpenter|pilot|baker|soldier|tailor, verb: work as, ask: what does _ do for a living|what is _ by trade}
    religion: {is: category adj, noun: religion|faith, values: Buddhist|Catholic|Hindu|Muslim|Jewish|Quaker}
    alive: {is: flag, like: state, label: is living, verb: is alive|is still living, high: living, low: dead|deceased}
flights:
  flight:
    noun: flight|connection|route
    names: code numbered
    has: price duration distance wifi
    from: {is: link airport, like: place, noun: origin|departure airport, label: source|from, verb: leave from|depart from|is from|take off from|fly out of, back: departure, ask: where does _ leave from}
    to: {is: link airport, like: place, noun: destination|arrival airport, label: dest|to, verb: go to|fly to|land at|arrive at, back: arrival, ask: where does _ go}
    airline: {is: link company adj, noun: airline|carrier, verb: is operated by|is flown by|is with, by: operate|fly}
    stops: {is: number 0 3, counts: stop|layover, verb: stop _ times}
    delay: {is: number 0 180, unit: min, noun: delay, verb: is delayed by|is _ late, ask: how late is _, high: delayed, low: punctual}
  airport:
    noun: airport|airfield
    names: place word
    has: city elevation opened
    runways: {is: number 1 6, counts: runway}
    passengers: {is: number 100000 60000000, noun: traffic, counts: passenger, verb: handle _ passengers, high: busy, low: quiet}
  company: {noun: airline|carrier, names: company, has: country founded chief}
companies:
  company:
    noun: company|business|firm|organisation
    names: company
    has: headquarters founded founder chief staff revenue parent_company public website
    industry: {is: category adj, like: kind, noun: industry|sector|line of business, values: banking|retail|mining|software|insurance|energy|biotech, verb: is in|operate in|specialise in, ask: what does _ do}
    profit: {is: number 10000 9000000, unit: $, like: money, noun: profit|net income, verb: clear, high: profitable}
    customers: {is: link company many, noun: customer|client, verb: supply|sell to, by: buy from|is supplied by, back: supplier}
    investors: {is: link person many, noun: investor|backer|shareholder, verb: is backed by|is funded by, by: ^invest in|back|fund, back: investment}
  person: {noun: person|executive, names: person, has: age nationality lives}
clubs:
  team:
    noun: team|club|side
    names: team
    has: city founded rank
    coach: {is: link person dated, like: leader, noun: coach|manager|trainer, verb: is coached by|is managed by, by: coach|manage|train}
    stadium: {is: link stadium dated, noun: stadium|home ground|arena, verb: play at|play in, by: host|is home to, ask: where does _ play}
    league: {is: category adj dated, noun: league|division, values: Premier League|Serie B|Eastern Division|Northern League, verb: compete in|is in}
    wins: {is: number 0 30, counts: win|victory, verb: ^win _ games, high: successful}
    losses: {is: number 0 30, counts: loss|defeat, verb: ^lose _ games}
    beat: {is: link team many, noun: beaten opponent, verb: ^beat|^defeat|^win against, by: ^lose to|was beaten by}
  player:
    noun: player|athlete
    names: person
    has: age height weight salary nationality
    club: {is: link team dated adj, noun: team|club, verb: play for|is signed to|is on, by: field|^sign}
    number: {is: number 1 99, noun: shirt number|jersey number, verb: wear number|wear}
    injured: {is: flag, noun: injury, verb: is injured|is hurt, high: injured, low: fit}
  stadium: {noun: stadium|arena|ground, names: place, has: capacity built accessible}
baseball seasons:
  person:
    noun: player|batter|hitter
    names: person
  stats:
    noun: stats|batting record|season line
    names: record
    player: {is: link person owner, noun: player}
    season: {is: year 1995 2024, noun: season|year, verb: ^play|^bat}
    team: {is: link team adj, noun: team|franchise, verb: ^play for|was on|^bat for, by: ^field}
    position: {is: category adj head, noun: position, values: pitcher|catcher|shortstop|outfielder|first baseman, verb: ^play|^play as}
    runs: {is: number 0 12, counts: run, verb: ^score _ runs}
    homers: {is: number 0 9, label: hr, counts: home run|homer, verb: ^hit _ home runs}
    errors: {is: number 0 9, counts: error, verb: ^make _ errors|^commit _ errors}
    walks: {is: number 0 9, counts: walk, verb: ^draw _ walks}
    strikeouts: {is: number 0 20, counts: strikeout}
    innings: {is: number 1 90, counts: inning, verb: ^play _ innings}
racing:
  person: {noun: driver|racer, names: person, has: nationality birth_year retired}
  result:
    noun: result|race entry|standing
    names: record
    driver: {is: link person owner, noun: driver}
    season: {is: year 2005 2025, noun: season|year, verb: ^race|^compete}
    team: {is: link company adj, noun: team|constructor, verb: ^drive for|^race for, by: ^hire}
    circuit: {is: link circuit, noun: circuit|track, verb: ^race at|^drive at}
    points: {is: number 0 25, noun: score, counts: point, verb: ^score _ points|^earn _ points}
    laps: {is: number 5 78, counts: lap, verb: ^complete _ laps}
    stops: {is: number 0 5, counts: pit stop}
  circuit:
    noun: circuit|track|course
    names: place
    has: country length built
    turns: {is: number 6 24, counts: turn|corner, high: twisty}
careers:
  person: {noun: candidate|applicant|person, names: person, has: born lives speaks email gender}
  post:
    noun: position held|job history|appointment
    names: record
    holder: {is: link person owner, noun: holder|worker}
    employer: {is: link company adj, noun: employer|company, verb: ^work for|^work at|was employed by, by: ^employ|^hire, ask: where did _ work}
    title: {is: category adj head, noun: job title|role, values: cashier|welder|consultant|editor|driver|chemist, verb: ^work as|^serve as}
    began: {is: year 1995 2020, noun: start year, verb: ^start|^begin working|^join}
    left: {is: year 2005 2025, noun: leaving year|end year, verb: ^leave|^quit|^stop working}
    wage: {is: number 12 90, unit: $, like: money, noun: hourly wage|rate, verb: ^earn|was paid}
furniture:
  sofa:
    noun: sofa|couch|settee
    names: word model common
    has: price color material width weight maker designer in_stock
    seats: {is: number 1 7, counts: seat|seater, verb: seat|fit _ people, ask: how many people fit on _}
    style: {is: category adj, like: kind, noun: style|look|design, values: modern|rustic|vintage|industrial|Scandinavian}
    delivery: {is: number 2 60, unit: day, like: duration, noun: delivery time|lead time, verb: arrive in|ship in|take _ to arrive, ask: how soon can i get _|how long does _ take to arrive}
    reclines: {is: flag, noun: recliner, verb: recline|can recline, high: reclining}
    washable: {is: flag, noun: washable covers, verb: is washable|can be washed, high: washable}
storeroom:
  crate:
    noun: crate|box|container|bin
    names: numbered numbered code
    has: color material weight
    length: {is: number 2 12, unit: ft, like: size, noun: length, verb: is _ long, ask: how long is _, high: long, low: short}
    width: {is: number 2 12, unit: ft, like: size, noun: width, verb: is _ wide, ask: how wide is _, high: wide, low: narrow|thin}
    height: {is: number 2 12, unit: ft, like: size, noun: height, verb: is _ tall|is _ high, ask: how tall is _, high: tall|high, low: short|low}
    shape: {is: category adj head, noun: shape|form, values: cylinder|cone|sphere|prism|barrel, verb: is shaped like|look like}
    on: {is: link crate, noun: support, label: on top of|above, verb: is on top of|is above|sit on|rest on|is over, by: is under|is below|is beneath|hold up}
    left: {is: link crate, noun: right neighbour, label: left of, verb: is left of|is to the left of|is on the left of, by: is right of|is to the right of, back: left neighbour}
    behind: {is: link crate, noun: front neighbour, label: behind, verb: is behind|is in back of, by: is in front of}
    sealed: {is: flag, noun: lid, label: is sealed, verb: is sealed|is shut, high: sealed, low: unsealed}
plants:
  plant:
    noun: plant|flower|variety
    names: plant
    has: color price origin level
    height: {is: number 10 400, unit: cm, like: size, noun: height|mature size, verb: grow to|reach|is _ tall, ask: how tall does _ get|how big does _ grow, high: tall, low: short|small}
    blooms: {is: category many adj, like: time, noun: flowering season|bloom time, values: spring|summer|autumn|winter, verb: bloom in|flower in, ask: when does _ bloom}
    soil: {is: category, noun: soil|soil type, values: clay|sand|loam|chalk|peat, verb: grow in|prefer|like}
    attracts: {is: category many, noun: pollinator, values: bees|butterflies|moths|hummingbirds, verb: attract|draw, by: visit|pollinate}
    toxic: {is: flag, label: is toxic, verb: is toxic|is poisonous, high: toxic|poisonous, low: harmless}
    evergreen: {is: flag, label: evergreen, verb: is evergreen|keep its leaves, high: evergreen, low: deciduous}
drinks:
  tea:
    noun: tea|blend|drink|brew
    names: phrase word
    has: price origin organic supplier rating stock
    kind: {is: category adj, like: kind, noun: type|variety|kind, values: green|black|oolong|herbal|white|rooibos, ask: what kind of tea is _}
    flavours: {is: category many adj, noun: flavour|taste|note, values: mint|citrus|smoke|vanilla|jasmine|malt, verb: taste of|taste like|have notes of}
    steep: {is: number 1 9, unit: min, like: duration, noun: steeping time|brew time, verb: steep for|brew for, ask: how long should i steep _|how long do i brew _}
    caffeine: {is: number 0 90, unit: mg, noun: caffeine|caffeine content, verb: contain _ of caffeine, ask: how much caffeine is in _|how strong is _, high: strong, low: mild|weak}
    loose: {is: flag, label: loose leaf, verb: is loose leaf|come loose, high: loose leaf, low: bagged}
wines:
  wine:
    noun: wine|bottle|label
    names: phrase word
    has: price rating awards organic
    grape: {is: category many adj head, noun: grape|varietal, values: Merlot|Riesling|Syrah|Malbec|Chardonnay|Pinot Noir, verb: is made from|is made with, by: go into}
    vintage: {is: year 1990 2024, noun: vintage|year, verb: was bottled|was harvested, ask: how old is _, high: young, low: old}
    winery: {is: link winery adj, like: maker, noun: winery|producer|estate, verb: is made by|come from|is produced by, by: make|produce|bottle}
    alcohol: {is: number 8.0 16.0, unit: '%', noun: alcohol content|strength, label: abv, ask: how strong is _, high: strong, low: light|weak}
    pairs: {is: category many, noun: pairing, values: fish|lamb|cheese|pasta|chocolate, verb: go with|pair with}
    sparkling: {is: flag, noun: bubbles, verb: is sparkling|is fizzy, high: sparkling}
  winery: {noun: winery|vineyard|estate, names: company place, has: country founded owner area}
space:
  planet:
    noun: planet|world|body
    names: word code
    star: {is: link word, noun: star|sun|host star, verb: orbit|circle|go around, by: is orbited by}
    radius: {is: number 2000 70000, unit: km, like: size, noun: radius|size, ask: how big is _, high: big|large, low: small}
    moons: {is: number 0 60, counts: moon|satellite}
    found: {is: year 1780 2024, noun: discovery year, verb: was discovered|was found|was first seen, high: recently discovered}
    finder: {is: link person, noun: discoverer, verb: was discovered by|was spotted by, by: ^discover|^spot, back: discovery}
    rings: {is: flag, noun: rings, verb: have rings, high: ringed}
  mission:
    noun: mission|probe|expedition
    names: model
    has: budget launched active
    target: {is: link planet many, noun: target|destination, verb: ^visit|^fly to|^explore, by: was visited by}
    agency: {is: link company adj, noun: agency|operator, verb: was sent by|is run by, by: ^send|run}
    crew: {is: number 0 7, noun: crew size, counts: astronaut|crew member, verb: ^carry _ people}
art:
  painting:
    noun: painting|artwork|piece|work
    names: title
    has: width
    artist: {is: link person adj, noun: artist|painter|creator, verb: was painted by|is by|was created by, by: ^paint|^create}
    year: {is: year 1500 2020, noun: year|date, verb: was painted|was finished|date from, high: recent|late, low: old|early}
    medium: {is: category adj head, noun: medium|technique, values: watercolour|fresco|pastel|etching|oil, verb: was done in}
    museum: {is: link museum dated, like: place, noun: museum|location, verb: hang in|is displayed at|is kept at, by: hold|display|exhibit, ask: where can i see _}
    value: {is: number 20000 9000000, unit: $, like: money, noun: value|valuation|estimate, verb: is worth|is valued at, ask: what is _ worth, high: valuable|precious}
    depicts: {is: category many, noun: subject|motif, values: horses|ships|fruit|dancers|mountains, verb: depict|show|portray, by: appear in}
  person:
    noun: artist|painter
    names: person
    has: birth_year died nationality
    teacher: {is: link person, noun: teacher|master, verb: ^study under|^learn from|was taught by, by: ^teach|^train, back: pupil|student}
  museum: {noun: museum|gallery, names: place, has: city founded hours}
television:
  show:
    noun: show|series|programme
    names: title
    has: rating language awards duration
    network: {is: link company adj dated, noun: network|channel|broadcaster, verb: air on|is on|is shown on, by: air|broadcast|carry, ask: where can i watch _}
    host: {is: link person dated, noun: host|presenter, verb: is hosted by|is presented by, by: host|present}
    seasons: {is: number 1 15, counts: season, verb: ^run for _ seasons, high: long running}
    episodes: {is: number 6 300, counts: episode}
    premiere: {is: date 1995 2025, noun: premiere date|first air date, verb: ^premiere|^debut|^start, high: new|recent, low: old}
    spinoff: {is: link show, noun: parent show, verb: is a spin-off of|was spun off from, by: ^spawn, back: spin-off}
    viewers: {is: number 100000 9000000, noun: audience|viewership, counts: viewer, verb: draw _ viewers, ask: how many people watch _, high: popular|watched}
    cancelled: {is: flag, like: state, label: is cancelled, verb: was cancelled|was axed, high: cancelled}
  person: {noun: presenter|personality, names: person, has: age birthplace spouse}
politics:
  person:
    noun: politician|member|representative|legislator
    names: person
    has: born gender birthplace
    party: {is: category adj dated, noun: party|affiliation, values: Green|Liberal|Labour|Conservative|Independent|Reform, verb: belong to|is a member of|stand for, back: member}
    district: {is: link district dated, noun: district|constituency|seat, verb: represent|sit for, by: is represented by|^elect}
    votes: {is: number 2000 90000, noun: vote count, counts: vote, verb: ^get _ votes|^win _ votes, high: popular}
    elected: {is: year 1990 2024, noun: election year, verb: was elected|^take office}
    predecessor: {is: link person, noun: predecessor, verb: ^succeed|^follow|^replace, by: ^precede|^come before, back: successor}
    committees: {is: category many, noun: committee, values: Budget|Defence|Health|Transport|Ethics, verb: sit on|serve on}
  district: {noun: district|constituency|county, names: place, has: population area region}
banking:
  account:
    noun: account|bank account
    names: code numbered
    has: opened active
    holder: {is: link person many, noun: holder|owner, verb: is held by|belong to, by: hold|own}
    balance: {is: number 50 90000 dated, unit: £, like: money, noun: balance|funds, verb: hold|contain, ask: how much is in _|how much money is in _, high: large|rich, low: small}
    type: {is: category adj, like: kind, noun: account type|product, values: savings|checking|business|joint|student}
    interest: {is: number 0.1 6.0, unit: '%', noun: interest rate|rate, label: apr, verb: pay|yield, ask: how much interest does _ pay}
    branch: {is: link branch, noun: branch, verb: is held at|was opened at, by: manage}
    overdraft: {is: flag, noun: overdraft, verb: allow overdrafts|can go negative}
  person:
    noun: customer|client
    names: person
    has: age salary lives phone
    credit: {is: number 300 850, noun: credit score|credit rating, high: creditworthy, low: risky}
  branch: {noun: branch|office, names: place, has: city chief staff hours}
trails:
  trail:
    noun: trail|hike|route|walk
    names: phrase place
    has: distance level rating pets parking
    climb: {is: number 50 2000, unit: m, noun: elevation gain|ascent|climb, verb: climb|gain, ask: how steep is _, high: steep, low: flat|gentle}
    time: {is: number 1 12, unit: h, like: duration, noun: walking time|duration, verb: take|can be done in, ask: how long does _ take, low: quick}
    peak: {is: link mountain, noun: summit|end point, verb: lead to|go up|end at, by: is reached by}
    loop: {is: flag, label: is loop, verb: is a loop|end where it starts, high: circular}
  mountain:
    noun: mountain|peak|summit
    names: word place
    has: elevation country
    range: {is: link word, noun: range|massif, verb: is part of|belong to, by: include}
    climbed: {is: year 1800 2000, noun: first ascent, verb: was first climbed|was conquered}
    volcano: {is: flag, label: is volcano, verb: is a volcano|is volcanic, high: volcanic}
ships:
  ship:
    noun: ship|vessel|boat
    names: phrase common
    has: length built operator active
    captain: {is: link person dated, like: leader, noun: captain|skipper|commander, verb: is captained by|is commanded by, by: command|captain}
    type: {is: category adj head, like: kind, noun: type|class, values: tanker|ferry|trawler|frigate|yacht|tug, ask: what kind of ship is _}
    flag: {is: link country dated, noun: flag|flag state|registry, verb: is registered in|sail under the flag of}
    tonnage: {is: number 200 90000, unit: t, like: weight, noun: tonnage|displacement, verb: weigh|displace, high: heavy|big, low: light|small}
    calls: {is: link port many, noun: port of call|stop, verb: call at|stop at|visit|dock at, by: is served by}
    crew: {is: number 3 300, noun: crew size, counts: sailor|crew member}
  port: {noun: port|harbour, names: city, has: country depth}
  person: {noun: captain|officer, names: person, has: age experience nationality}
lodging:
  hotel:
    noun: hotel|inn|guesthouse
    names: phrase place
    has: city wifi parking pets accessible phone opened owner
    rate: {is: number 40 600, unit: €, like: money, noun: nightly rate|room rate|price, verb: charge|cost _ a night, ask: how much is a night at _, high: expensive, low: cheap}
    rooms: {is: number 8 500, like: size, noun: size, counts: room, ask: how big is _, high: big|large, low: small}
    beach: {is: number 1 30, unit: km, noun: distance to the beach, verb: is _ from the beach, ask: how far is _ from the beach, high: far from the beach, low: close to the beach|near to the beach}
    amenities: {is: category many, noun: amenity|facility, values: sauna|gym|pool|spa|laundry|shuttle, verb: offer|have|provide}
    chain: {is: link company adj dated, noun: chain|group, verb: is part of|belong to, by: include}
shelter:
  pet:
    noun: pet|animal|rescue
    names: common given
    has: weight color gender
    species: {is: category adj head, like: kind, noun: species|kind, values: dog|cat|rabbit|parrot|hamster|ferret, ask: what kind of animal is _}
    age: {is: number 1 16 bare, like: time, noun: age, verb: is _ years old|is aged, ask: how old is _, high: old, low: young}
    carer: {is: link person dated, noun: carer|keeper|foster parent, verb: is cared for by|live with|is fostered by, by: care for|foster|keep}
    arrived: {is: date 2021 2025, noun: arrival date|intake date, verb: ^arrive|was brought in|was rescued, high: new|recent}
    mother: {is: link pet, noun: mother|mum, verb: was born to, by: ^give birth to, back: baby}
    vaccinated: {is: flag, noun: vaccinations|shots, verb: is vaccinated|^get its shots, high: vaccinated, low: unvaccinated}
  person: {noun: volunteer|person, names: person, has: phone lives hired}
laptops:
  laptop:
    noun: laptop|notebook|computer
    names: model code
    has: price grams maker launched warranty color reviews
    ram: {is: number 4 64, unit: gb, noun: RAM|memory, verb: come with _ of RAM}
    battery: {is: number 4 22, unit: h, like: duration, noun: battery life|runtime, verb: last|run for, ask: how long does _ last, high: long lasting}
    ports: {is: category many, noun: port|connector, values: HDMI|USB-C|Ethernet|Thunderbolt|VGA, verb: have|support|come with}
    chip: {is: link chip adj, noun: processor|CPU|chip, verb: use|is powered by|run on, by: power|is used in}
    touch: {is: flag, noun: touchscreen|touch support, verb: have a touchscreen|support touch, high: touchscreen}
  chip:
    noun: processor|chip
    names: code
    has: power designer
    cores: {is: number 2 24, counts: core}
    clock: {is: number 1.2 5.5, unit: GHz, noun: clock speed|frequency, verb: run at, high: fast, low: slow}
energy:
  plant:
    noun: power plant|station|facility
    names: place numbered
    has: operator built country active staff
    source: {is: category adj, like: kind, noun: energy source|fuel|technology, values: solar|wind|coal|nuclear|hydro|gas, verb: run on|burn|use}
    output: {is: number 5 4000, unit: MW, noun: output|capacity, verb: generate|produce, ask: how much power does _ make, high: powerful|big, low: small}
    emissions: {is: number 0 9000, unit: t, noun: emissions|carbon footprint, label: co2, verb: emit|give off, high: dirty|polluting, low: clean|green}
    serves: {is: link city many, noun: service area, verb: power|supply|serve, by: get power from|is powered by}
    inspected: {is: date 2021 2025, noun: inspection date, verb: was inspected|was audited}
  company: {noun: utility|company, names: company, has: revenue chief headquarters}
buildings:
  building:
    noun: building|tower|structure
    names: place phrase
    has: tallness built city owner accessible address
    floors: {is: number 2 110, counts: floor|storey|level}
    architect: {is: link person, noun: architect|designer, verb: was designed by|was planned by, by: ^design|^plan}
    use: {is: category adj, like: kind, noun: use|purpose|function, values: office|residential|retail|industrial|government, verb: is used for, ask: what is _ used for}
    tenants: {is: link company many, noun: tenant|occupant, verb: house|is rented by, by: rent space in|occupy}
    renovated: {is: year 1990 2025, noun: renovation year, verb: was renovated|was refurbished}
    lift: {is: flag, noun: lift|elevator, verb: have a lift|have an elevator}
  person: {noun: architect|person, names: person, has: nationality birth_year awards}
clothing:
  garment:
    noun: garment|item|piece|style
    names: model phrase
    has: price color material maker origin waterproof stock rating
    type: {is: category adj head, like: kind, noun: type|category, values: jacket|dress|shirt|sweater|coat|skirt|boot}
    sizes: {is: category many, like: size, noun: size, values: XS|small|medium|large|XL|XXL, verb: come in|is available in}
    audience: {is: category adj, noun: audience|department, values: men|women|kids|babies, verb: is for|is meant for|is made for, ask: who is _ for}
    pockets: {is: number 0 8, counts: pocket}
    sale: {is: flag, label: on sale, verb: is on sale|is discounted, high: discounted|reduced, low: full price}
railways:
  station:
    noun: station|stop|halt
    names: place city
    has: opened accessible parking
    lines: {is: link line many, noun: line|route, verb: is on|is served by, by: stop at|serve|call at}
    next: {is: link station, noun: next stop|following station, verb: come before|precede|is followed by, by: come after|follow, back: previous stop}
    platforms: {is: number 1 18, counts: platform|track}
    riders: {is: number 300 90000, noun: ridership|footfall, counts: passenger|rider, ask: how busy is _, high: busy|crowded, low: quiet}
    zone: {is: number 1 6, noun: zone|fare zone, verb: is in zone}
  line:
    noun: line|route
    names: common numbered
    has: distance operator color speed
    night: {is: flag, noun: night service, verb: run at night|run overnight}

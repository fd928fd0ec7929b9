# Model-written relations that several domains share. "|" separates alternatives.
# is: number LOW HIGH, year, date, category, flag, text STYLE or link TYPE, then any of: many, dated,
#   adj (its values can stand before a noun), head (or in place of it), bare (a number alone implies
#   it), free (a price that can be 0) and owner (it leads from a record to whom that is about).
#   A link to a type that the graph lacks becomes a category with names of that style.
# noun: what people call it. label: what only a schema would call it. counts: what a number counts.
# verb: predicates of the subject. by: predicates of the object. back: nouns for the subject.
# ask: whole questions. high, low: adjectives. like: a family of relations that can stand for each
#   other. Those of the families "generic" and "peer" are added to any type now and then. A peer
#   relation links two entities of one type, and is also used in reverse. So does one of the family
#   "neighbourhood", in whose words "%" is the type's noun, but it is never reversed.
price: {is: number 5 900 dated free, unit: $, like: money, noun: price|cost|price tag, label: retail price|msrp|unit price|list price, verb: cost|sell for|is priced at|go for, ask: how much is _|how much does _ cost|what does _ cost|how much for _|what does _ go for|how expensive is _|what would i pay for _, high: expensive|pricey|costly|dear, low: cheap|cheap|affordable|inexpensive}
fee: {is: number 10 400 free, unit: €, like: money, noun: fee|cost|price|charge|rate, label: fee amount, verb: cost|charge, ask: how much is _|how much does _ charge|what do i pay for _, high: expensive|pricey, low: cheap|affordable}
weight: {is: number 1 90, unit: kg, like: weight, noun: weight|mass, label: net weight|wt, verb: weigh|come in at, ask: how heavy is _|how much does _ weigh|what does _ weigh, high: heavy, low: light}
grams: {is: number 90 2500, unit: g, like: weight, noun: weight|mass, verb: weigh, ask: how heavy is _|how much does _ weigh|what does _ weigh, high: heavy, low: light}
height: {is: number 150 210, unit: cm, like: size, noun: height, label: stature|ht, verb: is _ tall|stand _ tall, ask: how tall is _, high: tall, low: short}
tallness: {is: number 10 600, unit: m, like: size, noun: height, verb: is _ tall|is _ high|rise, ask: how tall is _|how high is _, high: tall|high, low: short|low}
length: {is: number 2 300, unit: m, like: size, noun: length, label: overall length|len, verb: is _ long|measure, ask: how long is _, high: long, low: short}
width: {is: number 20 240, unit: cm, like: size, noun: width|breadth, verb: is _ wide|is _ across, ask: how wide is _, high: wide|broad, low: narrow|slim}
depth: {is: number 3 900, unit: m, like: size, noun: depth, label: max depth, verb: is _ deep, ask: how deep is _, high: deep, low: shallow}
area: {is: number 20 9000, like: size, noun: area|size|surface area, label: total area|extent, verb: cover|span, ask: how big is _|how large is _, high: big|large, low: small|tiny}
distance: {is: number 2 900, unit: km, like: size, noun: distance|length, label: dist, verb: is _ long|cover|stretch, ask: how far is _|how long is _, high: long|far, low: short}
elevation: {is: number 10 5000, unit: m, like: size, noun: elevation|altitude, label: height above sea level, verb: lie at|is _ above sea level, ask: how high is _|how high up is _, high: high, low: low}
speed: {is: number 20 320, unit: mph, noun: top speed|speed, label: max speed|velocity, verb: go|reach|can do, ask: how fast is _|how fast does _ go|how quick is _, high: fast|quick|speedy, low: slow}
duration: {is: number 10 240, unit: min, like: duration, noun: duration|length|running time, label: runtime|time, verb: last|run for|take|is _ long, ask: how long is _|how long does _ last|how long does _ take, high: long|lengthy, low: short|brief|quick}
rating: {is: number 1.0 5.0, like: quality, noun: rating|score|review score, label: avg rating|stars, verb: is rated|score|is rated _ stars, ask: how good is _|how is _ rated|how well rated is _|how many stars does _ get, high: good|well rated|high rated|highly rated|well reviewed, low: bad|low rated|poorly rated}
reviews: {is: number 0 900, like: quality, counts: review, noun: review count, verb: ^get _ reviews, high: reviewed}
rank: {is: number 1 60, like: quality, noun: rank|ranking, label: position|pos, verb: is ranked|rank, ask: where does _ rank|how is _ ranked}
stock: {is: number 0 300, noun: stock|stock level|quantity|inventory, label: qty|on hand|units in stock, counts: unit, verb: have _ in stock|have _ left, ask: how many of _ are left|how many _ do we have in stock}
capacity: {is: number 50 60000, like: size, noun: capacity|seating capacity, counts: seat, verb: hold _ people|seat|fit _ people, ask: how many people does _ hold|how many people fit in _|how big is _, high: big|large, low: small}
population: {is: number 2000 9000000 dated, noun: population, label: pop|headcount, counts: inhabitant|resident|person, ask: how many people live in _|how populous is _, high: populous|populated|big, low: small}
staff: {is: number 5 9000, noun: headcount|workforce|staff size, counts: employee|worker, verb: employ _ people, ask: how many people work at _|how big is _, high: big|large, low: small}
revenue: {is: number 100000 90000000, unit: $, like: money, noun: revenue|turnover|income|sales, label: annual revenue, verb: make|bring in|earn, ask: how much does _ make|how much money does _ bring in, high: lucrative}
budget: {is: number 20000 9000000, unit: $, like: money, noun: budget|funding, label: allocated funds, verb: is budgeted at|have _ to spend, ask: how much can _ spend|how big is the budget of _, high: well funded}
salary: {is: number 20000 190000 dated, unit: $, like: money, noun: salary|pay|wage|income|earnings, label: annual pay|compensation, verb: earn|make|is paid|get paid, ask: how much does _ earn|how much does _ make|what is _ paid|what does _ earn, high: well paid|high paid|high earning, low: low paid|poorly paid}
age: {is: number 18 70 bare, like: time, noun: age, label: years old, verb: is _ years old|is aged, ask: how old is _|what age is _, high: old|senior, low: young}
experience: {is: number 1 35, unit: year, like: duration, noun: experience|seniority, label: years experience|tenure, verb: have _ of experience, ask: how experienced is _|how long has _ been working, high: experienced|seasoned, low: inexperienced|junior}
warranty: {is: number 6 60, unit: month, like: duration, noun: warranty|guarantee|warranty period, verb: is covered for|is guaranteed for, ask: how long is _ covered|how long is the warranty on _}
power: {is: number 20 2400, unit: w, noun: power|wattage|output, label: power rating, verb: draw|use|put out, ask: how powerful is _|how much power does _ use, high: powerful|strong, low: weak}
calories: {is: number 40 900, noun: calorie count|energy, label: kcal, counts: calorie, ask: how fattening is _, high: fattening|calorific, low: light}
born: {is: date 1950 2004, noun: birth date|date of birth|birthday, label: dob|birthdate, verb: was born, ask: when is _'s birthday, high: young, low: old}
birth_year: {is: year 1930 2003, noun: birth year|year of birth, label: yob, verb: was born, high: young, low: old}
died: {is: year 1900 2020, noun: year of death|death year, verb: ^die|^pass away}
released: {is: year 1975 2025, noun: release year|year|release date, label: year released, verb: was released|^come out|^appear|^debut, ask: how old is _|what year is _ from, high: new|recent|late, low: old|early}
launched: {is: date 2012 2025, noun: launch date|release date, label: available since|intro date, verb: was launched|^come out|was introduced|^go on sale, high: new|recent, low: old|early}
founded: {is: year 1850 2020, noun: founding year|year of foundation, label: est|inception|year founded, verb: was founded|was established|was set up|^start, ask: how old is _|how long has _ been around, high: new|young|recent, low: old}
built: {is: year 1880 2024, noun: construction year|build year|year, label: year built|completed, verb: was built|was constructed|was completed|^go up, ask: how old is _, high: new|modern|recent, low: old|ancient}
opened: {is: date 1990 2025, noun: opening date, label: open since, verb: ^open|was opened|was inaugurated, high: new|recent, low: old}
hired: {is: date 2005 2025, noun: hire date|start date|joining date, label: employed since, verb: was hired|^join|^start|was recruited, high: new|recently hired, low: long serving}
starts: {is: date 2022 2026, noun: start date|starting date, label: start|begin date|from, verb: start|begin|kick off, high: late|recent, low: early}
ends: {is: date 2024 2028, noun: end date|finish date, label: end|until, verb: end|finish|wrap up}
due: {is: date 2025 2027, noun: due date|deadline, label: due by, verb: is due|is expected, low: urgent}
expires: {is: date 2025 2030, noun: expiry date|expiration date, label: valid until|expiry, verb: expire|run out|lapse}
color: {is: category adj, noun: color|colour|shade, label: finish, values: red|blue|green|black|white|silver|yellow|grey|navy blue|pink|brown|orange, verb: come in|is painted|is colored, ask: what color is _}
material: {is: category adj, noun: material, label: construction|composition, values: wood|steel|leather|plastic|glass|cotton|aluminium|oak|concrete|ceramic|wool|stone, verb: is made of|is made from|is built from|consist of, ask: what is _ made of}
status: {is: category adj dated, like: state, noun: status|state, label: stage|current status, values: open|closed|pending|cancelled|approved|on hold|delayed|completed|in progress|draft, verb: is marked|is marked as, ask: where do things stand with _}
level: {is: category adj, noun: level|difficulty|skill level, values: beginner|intermediate|advanced|expert|easy|hard, verb: is graded|is classed as, ask: how hard is _|how difficult is _}
gender: {is: category adj, noun: gender|sex, values: male|female, ask: is _ a man or a woman}
nationality: {is: category adj, like: place, noun: nationality|citizenship, values: French|Japanese|Brazilian|Kenyan|Canadian|Indian|Spanish|German|American|Irish|Polish, ask: where is _ from|what nationality is _}
language: {is: category adj, noun: language, label: original language|lang, values: English|French|Spanish|Hindi|Korean|German|Arabic|Italian|Swedish, verb: is in|is available in, ask: what language is _ in}
speaks: {is: category many, noun: language|spoken language, label: languages, values: English|French|Spanish|Hindi|Korean|German|Arabic|Mandarin|Dutch, verb: speak|is fluent in|know, by: is spoken by, back: speaker}
city: {is: link city adj, like: place, noun: city|location|town, label: locality|place, verb: is located in|is in|is based in|is situated in, by: is home to, ask: where is _|where is _ located|where can i find _|whereabouts is _}
country: {is: link country, like: place, noun: country|nation, verb: is located in|is in|lie in|belong to, by: contain|include, ask: where is _|what country is _ in}
origin: {is: link country, like: place, noun: origin|country of origin|home country, label: source country|provenance, verb: come from|is from|originate in|is imported from, by: export, ask: where is _ from|where does _ come from}
region: {is: category adj, like: place, noun: region|area|zone, label: territory, values: Europe|Asia|Africa|Oceania|Midwest|Pacific|Highlands|Nordics|Latin America, verb: is in|is found in|belong to, ask: where is _|what part of the world is _ in}
birthplace: {is: link city, like: place, noun: birthplace|place of birth|hometown, label: birth city, verb: was born in|come from|hail from|is from, back: native, ask: where was _ born|where is _ from}
lives: {is: link city dated, like: place, noun: residence|home|home city|place of residence, verb: live in|reside in|stay in, by: is home to, back: resident, ask: where does _ live}
headquarters: {is: link city dated, like: place, noun: headquarters|head office|base|home city, label: hq, verb: is headquartered in|is based in|operate from, ask: where is _ based|where is _ headquartered}
maker: {is: link company adj, like: maker, noun: maker|manufacturer|brand|producer, label: mfr|make|vendor, verb: is made by|is manufactured by|is produced by|is from|is built by, by: make|manufacture|produce|build, ask: who makes _|who made _|who is behind _|what brand is _}
supplier: {is: link company adj, like: maker, noun: supplier|vendor|provider|distributor, verb: is supplied by|is sourced from|come from|is bought from, by: supply|provide|deliver, ask: who supplies _|where do we get _|who do we buy _ from}
owner: {is: link person dated, noun: owner|proprietor|holder, verb: is owned by|belong to, by: own|hold|possess, ask: whose is _|who has _}
operator: {is: link company adj dated, like: maker, noun: operator|operating company, verb: is operated by|is run by, by: operate|run, ask: who runs _|who operates _}
chief: {is: link person dated, like: leader, noun: chief|CEO|boss|head|chief executive|leader, verb: is led by|is run by|is headed by, by: lead|run|head|is in charge of}
founder: {is: link person, noun: founder|creator, verb: was founded by|was started by, by: ^found|^start|^set up|^establish}
designer: {is: link person, noun: designer|creator, verb: was designed by|was created by, by: ^design|^create|^come up with}
parent_company: {is: link company dated, noun: parent company|owner|parent, verb: is owned by|is a subsidiary of|belong to|is part of, by: own|control, back: subsidiary}
employer: {is: link company dated, noun: employer|company|workplace, verb: work for|work at|is employed by|is with, by: employ, back: employee|worker, ask: where does _ work}
spouse: {is: link person dated, noun: spouse|partner|husband|wife, verb: is married to|^marry}
awards: {is: category many, noun: award|prize|honor, label: awards won|accolades, values: Gold Medal|Critics Prize|Grand Prix|Audience Award|Silver Star|Rising Talent|Jury Prize, verb: ^win|^receive|was awarded|^get, by: ^go to|was given to, back: winner}
phone: {is: text phone, like: contact, noun: phone number|phone|telephone number|contact number, label: tel|mobile, ask: how do i call _|what number can i reach _ on|how can i ring _}
email: {is: text email, like: contact, noun: email|email address, label: mail, ask: how do i email _|where do i write to _}
address: {is: text address, like: place, noun: address|street address, label: addr|street, ask: where exactly is _|what street is _ on|how do i get to _}
hours: {is: text hours, like: time, noun: opening hours|hours|opening times, label: schedule, ask: when is _ open|what time does _ open|when does _ close}
website: {is: text url, like: generic, noun: website|web page|url|site|homepage, ask: where can i find _ online}
notes: {is: text note, like: generic, noun: description|note|remark|summary, label: notes|comments}
reference: {is: text code, like: generic, noun: reference|code|id|reference number|identifier, label: ref|external id}
updated: {is: date 2022 2025, like: generic, noun: update date|last update, label: updated at|modified, verb: was updated|was last modified|was edited}
views: {is: number 0 9000, like: generic, noun: view count, counts: view|hit, verb: was viewed _ times, high: viewed}
tags: {is: category many, like: generic, noun: tag|label|keyword, values: classic|seasonal|archive|promo|legacy|niche|flagship, verb: is tagged|is labelled|is tagged with}
verified: {is: flag, like: generic, label: is verified|checked, verb: is verified|was checked, high: verified|confirmed, low: unverified}
featured: {is: flag, like: generic, label: is featured|highlight, verb: is featured|is highlighted, high: featured}
in_stock: {is: flag, like: state, label: availability|is available, verb: is in stock|is available|can be ordered, high: available|in-stock, low: unavailable|sold out|out of stock}
active: {is: flag, like: state, label: is active|enabled, verb: is active|is still going|is in service, high: active, low: inactive}
wifi: {is: flag, noun: wifi|wi-fi|internet|wireless internet, label: has wifi, verb: have wifi|offer wifi|come with internet|provide wifi}
parking: {is: flag, noun: parking|parking space|free parking, label: has parking, verb: have parking|offer parking|have somewhere to park}
accessible: {is: flag, noun: wheelchair access|step-free access, label: is accessible, verb: is wheelchair accessible|take wheelchairs, high: accessible, low: inaccessible}
waterproof: {is: flag, noun: waterproofing|water resistance, label: is waterproof, verb: is waterproof|can get wet|resist water, high: waterproof|water resistant}
organic: {is: flag, label: is organic|bio, verb: is organic|is certified organic, high: organic, low: conventional}
retired: {is: flag, like: state, label: is retired, verb: is retired|^retire, high: retired}
public: {is: flag, label: is public|listed, verb: is public|is publicly traded, high: public|listed, low: private}
pets: {is: flag, label: pets allowed|allows pets, verb: allow pets|take dogs|accept animals|permit pets, high: pet friendly|dog friendly}
cites: {is: link self many, like: peer, noun: citation|source, verb: cite|refer to, by: is cited by|is referred to by, back: citer}
needs: {is: link self many, like: peer, noun: dependency|prerequisite, verb: depend on|require|need, by: is required by|is needed by, back: dependent}
blocks: {is: link self many, like: peer, noun: blockee, verb: block|hold up, by: is blocked by|is held up by, back: blocker}
mentors: {is: link self, like: peer, noun: mentee|apprentice, verb: mentor|coach, by: is mentored by|is coached by, back: mentor}
replaces: {is: link self, like: peer, noun: predecessor|forerunner, verb: replace|supersede, by: is replaced by|is superseded by, back: replacement|successor}
controls: {is: link self many, like: peer, noun: subsidiary|holding, verb: control|govern, by: is controlled by|is governed by, back: controller}
possesses: {is: link self many, like: peer, noun: asset|possession, verb: own|possess, by: is owned by|belong to, back: owner}
feeds: {is: link self, like: peer, noun: destination|outlet, verb: feed|flow into, by: is fed by|draw from, back: feeder|tributary}
follows: {is: link self many, like: peer, noun: followee, verb: follow|subscribe to, by: is followed by, back: follower|subscriber}
contains: {is: link self many, like: peer, noun: component|part, verb: contain|include, by: is part of|is contained in, back: container}
inherits: {is: link self, like: peer, noun: parent|ancestor, verb: inherit from|descend from|extend, by: is extended by, back: child|heir}
calls: {is: link self many, like: peer, noun: callee, verb: call|invoke, by: is called by|is invoked by, back: caller}
funds: {is: link self many, like: peer, noun: beneficiary|grantee, verb: fund|sponsor|pay, by: is funded by|is sponsored by, back: funder|sponsor}
serves: {is: link self many, like: peer, noun: client|customer, verb: serve|sell to, by: is served by|buy from, back: server|provider}
beat: {is: link self many, like: peer, noun: victim, verb: ^beat|^defeat, by: ^lose to|was defeated by, back: conqueror}
acquired: {is: link self, like: peer, noun: acquisition, verb: ^acquire|^buy, by: was acquired by|was bought by, back: acquirer|buyer}
reviews_peer: {is: link self, like: peer, noun: reviewee, verb: audit|inspect, by: is audited by|is inspected by, back: auditor|inspector}
backs_up: {is: link self, like: peer, noun: principal, verb: cover for|stand in for, by: is covered by, back: deputy|backup|stand-in}
precedes: {is: link self, like: peer, noun: next one|continuation, verb: precede|come before, by: come after|is preceded by, back: previous one}
causes: {is: link self many, like: peer, noun: effect|consequence, verb: cause|lead to|trigger, by: is caused by|result from, back: cause}
adapts: {is: link self, like: peer, noun: original|basis, verb: is based on|derive from, by: is the basis for, back: adaptation|derivative}
likes: {is: link self many, like: peer, noun: favourite, verb: like|admire, by: is liked by|is admired by, back: fan|admirer}
trains: {is: link self many, like: peer, noun: trainee|pupil, verb: train|teach, by: is trained by|learn from, back: trainer|teacher}
supervises: {is: link self many, like: peer, noun: supervisee, verb: supervise|oversee, by: answer to|is supervised by, back: supervisor}
eats: {is: link self many, like: peer, noun: prey, verb: eat|hunt, by: is eaten by|is hunted by, back: predator}
hosts: {is: link self many, like: peer, noun: guest, verb: host|house, by: is hosted by|run on, back: host}
monitors: {is: link self many, like: peer, noun: target, verb: monitor|watch, by: is monitored by|is watched by, back: watcher}
imports: {is: link self many, like: peer, noun: import, verb: import|use, by: is imported by|is used by, back: importer|user}
recommends: {is: link self many, like: peer, noun: recommendation, verb: recommend|endorse, by: is recommended by|is endorsed by, back: endorser}
escalates: {is: link self, like: peer, noun: escalation contact, verb: escalate to|hand over to, by: take over from}
owes: {is: link self many, like: peer, noun: creditor|lender, verb: owe|borrow from, by: lend to|is owed by, back: debtor|borrower}
north: {is: link self many, like: peer, verb: is north of|lie north of, by: is south of|lie south of}
inside: {is: link self, like: peer, verb: is inside|is within, by: surround|enclose}
ahead: {is: link self many, like: peer, verb: is ahead of|is in front of, by: is behind|trail}
nearby: {is: link self many, like: neighbourhood, noun: nearby %|neighbouring %|adjacent %, label: nearby, by: is near|is close to|is around|is next to, ask: what is near _|what else is around _}
similar: {is: link self many, like: neighbourhood, noun: similar %|related %|alternative, label: see also, by: is similar to|is like|is related to}

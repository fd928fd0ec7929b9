# Model-written domains. Each type has its nouns, the styles of its names (names.yaml), the shared
# relations that it has (relations.yaml; "a>b" points the link a at the type b), and its own.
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

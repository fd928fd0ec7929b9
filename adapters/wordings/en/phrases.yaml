# Model-written templates of English questions. templates.py describes the notation.
# x, y: a named entity. v: an operand. t, ts: a noun phrase with its conditions, singular and plural.
# noun, verb, by, ask, counts: words of the relation. adj, opposite: its adjectives for the asked
# direction and the other. kind: a noun for its objects. pred: a predicate, to be inflected.
stop words: >
  the an is was are were be been of in on at to for by with from as what which who whom where when
  how much many does do did has have had having more most it its there can you number num get gets
  got go goes going out up into not no that this kind sort type take takes taking and one per
show: |
  4*show me|list|find
  2*show|give me|find me|tell me|get me|name
  select|get|display|search for|look up|pull up|i want|i need|i am looking for|looking for|return
  i'd like to see|can you (list|find|show me|get me|give me)|let me see|i want to (know|see)|identify
  please (list|show|find|give me)|bring up|locate|i'm after|help me find|fetch
tell: |
  6*what is
  2*tell me|give me|show me|find
  get|show|what was|look up|i need|i want to know|i'd like to know|can you tell me|do you know|check
which: which|what
all: '|||all |all |the |the |all the |all of the |any '
who: '{who}who|{who}who|{what}what|{who}which {kind}|{what}<which> {kind}|<which> {kind}'
chat: |
  3*(hi|hey|hello|ok|okay|so|um|hmm|well|right|thanks|sorry|excuse me|good morning|hi there|btw)[,] {q}
  3*{q}[,] (please|thanks|pls|thank you|if you can|if you know|by any chance|again|for me|thx)
  (quick question|one more thing|just wondering|just curious|out of curiosity|question), {q}
  (i can't remember|i don't know|i'm not sure|no idea|i forgot|i never remember|not urgent but), {q}
  (my (boss|friend|colleague|wife|son) (asked|wants to know)|sorry to bother you|no rush), {q}
  {q}, (i can't remember|i don't recall|i have no idea|if it's not too much trouble|no hurry)
  (please|could you check|can you help|i was wondering|help me out here|now|also|and) {q}
follow up: (and|and|ok and|so|also|then|ok|thanks, and|what about that,) {q}
pronoun: |
  6*{things}it/it/its
  2*{people}he/him/his|{people}she/her/her
  that one/that one/that one's
  this {type}/this {type}/this {type}'s|that {type}/that {type}/that {type}'s
named: the {type} {name}|{type} {name}|{things}the {name} {type}|{things}the {name}|the {type} (called|named) {name}
near name: '{things}{name} (2|3|II|Pro|Max|Plus|Mini|XL|X|B|Lite|North|Deluxe|9000)|{people}{name} Jr'
off topic: |
  what is the (weather|time|forecast|traffic|exchange rate|news) (like today|right now|this evening|tomorrow)
  how do i (reset my password|boil an egg|tie a tie|get a refund|lose weight|learn to swim|fix a leak)
  (tell me a joke|sing me a song|write me a poem|set an alarm|order a pizza|turn off the lights|call my mum)
  why (is the sky blue|do cats purr|is my internet slow|do we dream|does bread rise)
  (what is the meaning of life|who let the dogs out|how many angels fit on a pin|translate this into latin)
  (is it going to rain|should i quit|can fish feel pain|are ghosts real|will i be rich) [tomorrow|one day]
  <show> [the] (unicorns|horoscopes|lottery numbers|bus strikes|knitting patterns|crossword clues) [for today]
  <which> (wizard|dinosaur|pirate|ghost|pharaoh) (has the most hats|is the scariest|sleeps the longest)

# Noun phrases
noun one: '{type}'
noun many: '{type.s}'
before noun: '{a} {b}'
qualified: '{a} {b}'
clauses: '{a} {b}|{a} and {b}|{a} and {b}|{a}, {b}|{a} and also {b}'
clause one: |
  4*{pred.ing}
  2*that {pred.one}
  {things}which {pred.one}|{people}who {pred.one}
clause many: |
  4*{pred.ing}
  2*that {pred.many}
  {things}which {pred.many}|{people}who {pred.many}
and: '{a} and {b}|{a} and {b}|{a} and {b}|{a} & {b}|{a} as well as {b}'
comma: '{a}, {b}'
either: '{a} or {b}|{a} or {b}|either {a} or {b}'
or list: '{a} or {b}'
name noun: name|name|name|title
attribute: '{noun}|{noun}|{many}{noun.s}|number of {counts.s}'
the attribute: |
  4*{single}the {noun} of {x}
  2*{many}the {noun.s} of {x}
  3*{short}{x}'s {noun}
  {x}'s {noun}|the number of {counts.s} of {x}
  2*{link}the {kind} [that] {x} {verb.one:}|{link}the {kind} that {by.one:{x}}
  {link}the {kind} {by.ing:{x}}|{link}{who}(whoever|the person who) {by.one:{x}}
  {inverse}the {kind} (whose {role} is|with [the] {role}) {x}

# Lookups
lookup: |
  5*<tell> the {noun} (of|of|of|for) {x}
  3*<tell> {x}'s {noun}
  9*{ask:{x}}
  3*{ask:{x}}
  2*{x} {noun}|{noun} (of|for) {x}
  {noun} {x}|{x}'s {noun}|the {noun} of {x}|{x}, <which> {noun}|{x} has what {noun}|{x}'s {noun} is what
  2*<which> {noun} (does {x} have|is {x}|has {x} got)
  3*{who}who (is|is|was) (the {noun} of {x}|{x}'s {noun})
  2*{many}(what are|list|show|name|give me) (the {noun.s} (of|for|in) {x}|{x}'s {noun.s})
  {many}<which> {noun.s} does {x} have|{many}{x} {noun.s}|{many}{who}who are (the {noun.s} of {x}|{x}'s {noun.s})
  7*<who> {verb.ask:}
  6*<who> {by.one:{x}}
  2*{many}<which> {kind.s} ({verb.ask:}|{by.many:{x}})
  2*{x} {verb.one:<who>}
  2*(name|tell me|find|show) (the|the|a) {kind} ([that] {x} {verb.one:}|that {by.one:{x}}|{by.ing:{x}})
  (do you know|tell me|i want to know|any idea|i wonder) <who> ({x} {verb.one:}|{by.one:{x}})
  2*{category}what (kind|type|sort) of {noun} ({verb.ask:}|is {x}|does {x} have)
  {implicit}{place}{category}where is {x}|{place}in <which> {noun} is {x}
  7*{temporal}(when|when|when|what year|in what year) {verb.ask:}
  {temporal}{x} {verb.one:(when|in what year|in which year)}|{date}(what date|on what day) {verb.ask:}
  9*how many {counts.s} (does {x} have|does {x} have|has {x} got|are (in|on) {x}|for {x}|did {x} have)
  3*[<tell> the] number of {counts.s} (of|in|for) {x}|{x} {counts.s}|{x} has how many {counts.s}
lookup back: |
  6*<who> {verb.ask:}|<who> {by.one:{x}}
  5*<which> {kind.s} {verb.ask:}|<which> {kind.s} {by.many:{x}}
  3*[<show>] <all>{kind.s} ({by.ing:{x}}|that {by.many:{x}}|[that] {x} {verb.one:})
  2*(name|find|give me|what is|tell me) {kind.a} ({by.ing:{x}}|that {by.one:{x}}|[that] {x} {verb.one:})
  2*{x} {verb.one:(<who>|<which> {kind.s})}|{countable}<which> {kind.s} are {x.s}
  3*[<show>|what are] (the {noun.s} of {x}|{x}'s {noun.s})
  {x} {noun.s}|<which> {noun.s} does {x} have|{who}who are {x}'s {noun.s}
  2*{what}(what|<which> {kind}) is {x} (the|the|a) {role} (of|for)|{who}whose {role} is {x}
  2*<which> {kind.s} (have|has) {x} as [their|a|the] {role}|<who> has {x} as [a|the] {role}
  {what}(everything|anything|things|stuff) ({by.ing:{x}}|{x} {verb.one:})|{who}(everyone|people|anyone) {by.ing:{x}}
lookup elliptic: |
  3*(and|what about|how about|and what about) (the|{x}'s) {noun}
  {noun}|and {noun}|the {noun}|{x}'s {noun}|what is the {noun}|{noun} too
  2*[and] how many {counts.s}|{many}(and|what about) (the|{x}'s) {noun.s}|{temporal}{verb.ing:} when
lookup besides: |
  3*{question}[,] (besides|other than|apart from|except|aside from|not counting) {y}
  (besides|other than|apart from) {y}, {question}
lookup several: |
  3*[what are|show|give me|list|tell me] the {noun.s} (of|for) {x}
  {noun} (of|for) {x}|{ask:{x}}|{ask:{x}}|how many {counts.s} do {x} have|<who> {by.one:{x}}
count of: |
  4*how many {noun.s} (does {x} have|has {x} got|are there (for|in) {x})
  4*how many {kind.s} ({verb.ask:}|{by.many:{x}})
  [<tell> the] number of ({noun.s} (of|for) {x}|{kind.s} {by.ing:{x}}|{kind.s} {x} {verb.one:})
  count (the {noun.s} of {x}|{x}'s {noun.s})|{x} {verb.one:how many {kind.s}}|{x} {noun} count
record lookup: |
  3*how many {counts.s} did {x} (have|get|make|record)|{ask:{x}}|<who> {verb.ask:}
  2*[what (is|was) the] {noun} (of|for) {x}|[the] number of {counts.s} (of|by|for) {x}
  {x} {noun}|{x}'s {counts.s}|what was {x}'s {noun}|{temporal}(when|what year) {verb.ask:}
in record: |
  5*{temporal}{question} {amount}
  {temporal}{amount}, {question}|{temporal}{eq}{question} (for|during|in) [the] {n} {noun}
  3*{question} (when|while|where) (he|she|they) {pred.past_one}
  {question} {pred.ing}|{implicit}{question} (at|with|for|in) {v}
each period: (in|in|over|over|during|for) (a|a|the|the|one|any) {noun}|per {noun}|(each|every|all) {noun}
columns of entity: |
  3*(<tell>|what are) (the {columns} (of|for) {x}|{x}'s {columns})
  {columns} (of|for) {x}|{x} {columns}
two questions: '{a}[,] and {b}'
second question: '{ask:{x}}|{ask:{x}}|what is (the|its) {noun}|<who> {verb.ask:}|how many {counts.s} does {x} have'
sum of named: '[<tell> the] <sum word> {noun} (of|for) {x}|{ask:{x}} (together|in total|combined)|{noun} of {x} added up'
avg of named: '[<tell> the] <avg word> {noun} (of|for) {x}'
bare list: '{xs}|<show> {xs}|{type.s} (named|called|that are) {xs}|[<show>] {type} {xs}|<which> {type.s} are {xs}'
which of: which (one|{type}) {pred.one}, {xs}|(of|between|out of) {xs}, which {pred.one}|which of {xs} {pred.one}
choice: |
  5*(which|which one|<which> {type}|{people}who|{things}what) {pred.one}[,] {xs}
  2*(of|between|out of|among) {both}, (which|which one|{people}who) {pred.one}
  {xs}, (which|which one|{people}who) {pred.one}|which of {both} {pred.one}
ask: |
  9*{pred.ask}
  (is it true that|do you know if|can you check whether|tell me if|i wonder if|check if) {x} {pred.one}
  {x} {pred.one}(, right|, correct|, yes or no| or not)|{pred.ask} or not
ask both: '{a.ask} and {b.base}|is it true that {x} {a.one} and {b.one}'
ask is: |
  2*is {v} (the {noun} of {x}|{x}'s {noun}|{noun.a} of {x})|is (the {noun} of {x}|{x}'s {noun}) {v}
  {many}is {v} (one of|among) {x}'s {noun.s}|{adjectival}is {x} a {v} one
ask flag: is there {noun} (in|on|at|with) {x}|{x} {noun}|any {noun} (on|with|at) {x}|is {x} {high}

# Conditions
is: |
  9*{verb:{v}}
  3*{verb:{v}}
  3*=[that] {v} {by.one:}
  2*have [the] {noun} {v}|=whose {noun} is {v}
  have {noun.a} of {v}|have {v} as [the|their|a] {noun}|have [a] {v} {noun}|=where the {noun} is {v}
  6*{adjectival}{implicit}+{v}
  2*{adjectival}{implicit}{category}is {v}|{implicit}{place}is (in|in|at|from) {v}
  2*{implicit}{link}=(of|from|with|for) {v}|{implicit}{category}{many}=with {v}
  8*{nominal}{implicit}*{v}
  3*{nominal}{implicit}is {v.a}
  {adjectival}+{v} {noun}|={noun} {v}|{inverse}is (the|a) {role} of {v}|{inverse}is {v}'s {role}
is not: |
  9*{verb.not:{v}}
  2*=[that] {v} {by.not_one:}|=whose {noun} (is not|isn't) {v}
  !have [the] {noun} {v}|!have {v} as [a|the] {noun}|{single}have {noun.a} other than {v}
  {single}{verb:(anything but|something other than|anything except) {v}}
  2*{adjectival}{implicit}!is {v}|{adjectival}{implicit}+non {v}|{implicit}{place}(!is in|is outside) {v}
  {implicit}{many}=without {v}|{implicit}{single}{adjectival}=(except|excluding|other than) [the] {v} ones
neither: '{verb.not:{a} or {b}}|{verb:neither {a} nor {b}}|=whose {noun} is (neither {a} nor|not {a} or) {b}'
both: |
  4*{verb:[both] {a} and {b}}
  have [both] {a} and {b} as {noun.s}|have [the] {noun.s} {a} and {b}|=that [both] {a} and {b} {by.many:}
  {verb:{a} (as well as|and also) {b}}|{implicit}=with both {a} and {b}
but: '{verb:{a} but not {b}}|{verb:{a} and not {b}}|have [the] {noun} {a} but not {b}'
or: '{a} or {b.many}|{a} or {b.one}|{a} or {b.ing}|{a} or that {b.many}'
amount: |
  7*{verb:{amount}}
  3*have {noun.a} [of] {amount}|=whose {noun} is {amount}
  have {noun} {amount}|={noun} {amount}|=where [the] {noun} is {amount}|have {amount} {noun}
  9*{bare}have {amount} {counts.s}
  4*{bare}have {amount} {counts.s}
  2*{bare}{eq}+{n}( |-){counts}|{bare}=whose number of {counts.s} is {amount}|{bare}have {counts.s} {amount}
  4*{implicit}{measured}is {amount}
  9*{unitless}is {amount}
  {implicit}{measured}=(of|for|at) {amount}|{implicit}{measured}{eq}+{n}
  5*{strict}is {adj.er} than {n}
  {ge}{bare}have {n} {counts.s} or more|{le}{bare}have {n} {counts.s} or (fewer|less)
  {loose}{le}is {n} or {adj.er}|{ge}is {n} or {adj.er}|{le}is no {opposite.er} than {n}|{ge}is no {opposite.er} than {n}
  2*{strict}have {noun.a} <bigger> than {n}
bigger: '{up}(higher|greater|larger|bigger|more)|{down}(lower|smaller|less)'
amount eq: '{n}|{n}|{n}|{n}|exactly {n}|(equal to|precisely|just) {n}'
amount ne: not {n}|more or less than {n}|other than {n}|anything but {n}|not equal to {n}
amount lt: |
  4*under {n}|less than {n}
  2*below {n}
  fewer than {n}|lower than {n}|< {n}|smaller than {n}|(beneath|short of) {n}
amount gt: |
  4*over {n}|more than {n}
  2*above {n}|greater than {n}
  higher than {n}|> {n}|(exceeding|in excess of|beyond|larger than) {n}
amount le: |
  3*at most {n}|no more than {n}|{n} or less|up to {n}
  {n} or (fewer|under|below|lower)|not (more than|over|above|exceeding) {n}|<= {n}|{n} max|a maximum of {n}
  less than or equal to {n}|{n} and (under|below)|no (higher|greater) than {n}|within {n}|{n} at most
amount ge: |
  5*at least {n}
  3*{n} or more
  no (less|fewer|lower) than {n}|{n} or (over|above|higher|greater)|{bare}{n}+|>= {n}|{n} and (up|over|above)
  a minimum of {n}|not (less than|under|below) {n}|(greater|more) than or equal to {n}|{n} (minimum|plus)
amount between: between {a} and {b}|between {a} and {b}|from {a} to {b}|{a} to {b}|in the range {a} to {b}
amount either: '[either] {a} or {b}'
tally eq: '{n}|exactly {n}|{n}|(only|just) {n}'
tally gt: more than {n}|more than {n}|over {n}|greater than {n}
tally ge: at least {n}|at least {n}|{n} or more|no (fewer|less) than {n}|a minimum of {n}
tally lt: fewer than {n}|less than {n}|under {n}
tally le: at most {n}|no more than {n}|{n} or (fewer|less)|up to {n}
time: |
  9*{verb:{amount}}
  2*have {noun.a} {amount}|=whose {noun} is {amount}
  2*{eq}(have {noun.a} of|have [the] {noun}|=whose {noun} is) {n}
  2*{implicit}{eq}{precision4}+{n}|{implicit}{eq}is from {n}
  2*{implicit}={amount}
  {implicit}{strict}is from {amount}|{strict}{implicit}is {adj.er} than {n}|={noun} {amount}
in: '{precision4}(in|in|in|in|during|in the year)|{precision7}in|{precision10}on'
time eq: <in> {n}|{relative}
time ne: not <in> {n}|any time (but|except|other than) {n}
time lt: before {n}|before {n}|before {n}|prior to {n}|earlier than {n}
time gt: after {n}|after {n}|after {n}|later than {n}|more recently than {n}
time le: no later than {n}|<in> {n} or (earlier|before)|<in> or before {n}|by {n}|(up to|until|not after) {n}
time ge: since {n}|<in> {n} or (later|after)|<in> or after {n}|(no earlier than|not before) {n}|from {n} (on|onwards)
time between: between {a} and {b}|between {a} and {b}|from {a} (to|through|until) {b}
time either: <in> [either] {a} or {b}
flag: |
  7*{verb}
  4*+{high}
  2*have {noun}|is {high}
flag not: |
  6*{verb.not}
  2*+{low}|have no {noun}|!is {high}
  is {low}|+non {high}|!have {noun}|lack {noun}
free: +free|+free|is free [of charge]|=for free
has any: |
  2*have ({noun.a}|any {noun.s}|at least one {noun}|some {noun}|{noun.s})
  2*{verb:(any|a|some|at least one) {kind}}|{who}{verb:(someone|anyone|somebody)}
  have {noun.a} (listed|on file|on record)|{inverse}is {role.a}
has none: |
  3*have no ({noun}|{noun.s})|!have ({noun.a}|any {noun.s})
  2*{verb.not:any ({kind}|{kind.s})}
  {verb:no {kind.s}}|{who}{verb:(nobody|no one)}|{what}{verb.not:anything}|(lack|is missing) {noun.a}
  {who}=that (nobody|no one) {by.one:}|=that no {kind} {by.one:}
than: |
  9*is {adj.er} than {y}
  is less {opposite} than {y}|!is as {opposite} as {y}
  3*{number}have a <bigger> {noun} than [that of] {y}
  2*{number}have {noun.a} <bigger> than (that of {y}|{y}'s|{y})|{number}=whose {noun} is <bigger> than {y}'s
  4*{number}{open_verb:({up}more|{down}less) than {y}}
  8*have ({up}more|{down}fewer|{down}less) {counts.s} than {y} [has|does]
  6*{temporal}{verb:({up}(after|after|later than)|{down}(before|before|earlier than)) {y}}
  {temporal}have ({up}a later|{down}an earlier) {noun} than {y}
as much as: |
  3*is at least as {adj} as {y}|is (no|not) {opposite.er} than {y}
  is as {adj} as {y} or {adj.er}|{number}have {noun.a} ({up}at least|{down}at most|{down}no more than) that of {y}
  2*{number}{open_verb:({up}(at least as much as|no less than)|{down}(no more than|at most as much as)) {y}}
  4*have ({up}at least as many {counts.s} as|{down}no more {counts.s} than|{down}at most as many {counts.s} as) {y}
  3*{temporal}{verb:({up}(no earlier than|not before)|{down}(no later than|not after)) {y}}
  {number}have the same or <bigger> {noun} (than|as) {y}
  3*{number}have [a] {noun} ({up}(greater|more|higher) than or equal to|{down}(less|smaller|lower) than or equal to) {y}
  is (equal to or {adj.er} than|{adj.er} than or (equal to|the same as)) {y}
same: |
  5*have the same {noun} as {y}
  3*{verb:the same {kind} as {y}}|have (the same number of|as many) {counts.s} as {y}
  share ({noun.a}|the same {noun}) with {y}|=whose {noun} (is the same as|matches|equals) {y}'s
  {number}{open_verb:the same as {y}}|{number}is (just|exactly) as {high} as {y}|{year}{verb:[in] the same year as {y}}
different: have a different {noun} (from|than|to) {y}|!have the same {noun} as {y}|{verb:a different {kind} (from|than) {y}}
tested: =whose {noun} is {test} {v}|have {noun.a} [that is] {test} {v}|={noun} {test} {v}|{link}{verb:{v}}
test eq: '|equal to|the same as'
test lt: '{temporal}(before|earlier than)|{number}(less than|below|smaller than|lower than|under)'
test gt: '{temporal}(after|later than)|{number}(more than|above|larger than|greater than|higher than)'
test le: at most|{temporal}(no later than|on or before)|{number}(no more than|less than or equal to)
test ge: at least|{temporal}(no earlier than|on or after)|{number}(no less than|greater than or equal to)
than average: |
  2*is {adj.er} than (average|the average|the average {type})
  have (an|a|) ({up}above|{down}below)( |-)average {noun}|have {noun.a} ({up}above|{down}below) [the] average
  {open_verb:({up}more|{down}less) than [the] average}|have ({up}more|{down}fewer) {counts.s} than average
  =whose {noun} is <bigger> than the (average|mean) [{noun}]
besides: =(besides|other than|except|apart from|excluding|except for|not counting|aside from) {y}|!is {y}
part: '{part}|{part}|"{part}"|''{part}''|{letter}the letter {part}|{letters}the (word|text|string) {part}'
contains: |
  2*have <part> in (the|their|its) {noun}|=whose {noun} (contains|includes|has|mentions) <part>
  have {noun.a} (containing|that contains|including|with) <part>|{own}=(named|called) something with <part>
starts_with: |
  2*=whose {noun} (starts|begins) with <part>|have {noun.a} (starting|beginning|that starts) with <part>
  {own}(start|begin) with <part>
ends_with: |
  2*=whose {noun} ends (with|in) <part>|have {noun.a} (ending|that ends) (with|in) <part>
  {own}end (with|in) <part>
someone: |
  3*{kind.a} ({pred.ing}|that {pred.one})
  2*{kind.s} ({pred.ing}|that {pred.many})|{who}(someone|somebody|a person) ({pred.ing}|who {pred.one})
linked: |
  5*{verb:<someone>}
  3*=whose {noun} {pred.one}
  2*have {noun.a} ({pred.ing}|that {pred.one})
  =where the {noun} {pred.one}|{implicit}=(of|from|with) <someone>
linked not: '{verb.not:any {kind} {pred.ing}}|have no {noun} ({pred.ing}|that {pred.one})|!have any {noun.s} {pred.ing}'

# Lists, counts and aggregates
list: |
  8*<show> <all>{ts}
  4*{filtered}{ts}|{filtered}{t}
  9*<which> {heads} {pred.many}
  5*<which> {head} {pred.one}
  3*<show> (a|the|every|any|) {t}
  2*(what|which|{people}who) are <all>{ts}
  3*{lone}({people}who|{things}what) {pred.one}
  <which> {ts} (are there|do you have|exist|do we have|are listed|do you know)|all {ts}
  {lone}({people}(anyone|everyone|people)|{things}(anything|something|everything|ones)) ({pred.ing}|that {pred.one})
  (what are the names of|list the names of|names of|a list of|give me a list of) <all>{ts}
  (of|among|out of) [all] the {heads}, which [ones] {pred.many}|which of the {heads} {pred.many}|{heads} {pred.many}
count: |
  8*how many {heads} {pred.many}
  4*how many {ts} (are there|are there|do you have|exist|do we have|are listed|in total|)
  3*[<tell> the] [total] number of {ts}
  2*count [the|all|the number of] {ts}
  [<tell> the] (count|amount|total count) of {ts}|{lone}how many {pred.many}|{all}{type} count
  (tell me|i want to know|find|do you know) how many ({heads} {pred.many}|{ts} there are)
exists: |
  3*(is there (a|any) {t}|are there [any] {ts})
  is it true that (some|a|at least one) {head} {pred.one}|(does|is there) any {head} {pred.base}|do any {heads} {pred.base}
attribute of all: |
  4*(<show>|what are) the {noun.s} (of|for) <all>{ts}
  3*[<tell> the] {noun} (of|for) (the {t}|{ts}|a {t})
  3*{filtered}{ask:the {t}}|{filtered}how many {counts.s} (do the {ts}|does the {t}) have
  <which> {noun.s} do [the] {ts} have|{filtered}<who> {by.one:[the] {ts}}
  {all}(<show>|what are) [all] the (different|distinct|possible|) {type} {noun.s}
columns of all: |
  3*(<show>|what are|what is) the {columns} (of|for) (each {t}|every {t}|all {ts}|the {ts})
  {columns} (of|for) {ts}|for (each|every) {t}, (show|give|list|what is) the {columns}
  2*[<show>] <all>{ts} (and|with|along with|together with) their {others}
count distinct: |
  3*how many (different|distinct|unique) {noun.s} (do [the] {ts} have|are there (among|for|across) {ts})
  [count the|what is the] number of (different|distinct|unique) {noun.s} (of|among|for) {ts}
  2*{all}{category}how many [different|distinct|kinds of] {noun.s} are there
quantity: '{noun}|{noun}|number of {counts.s}|{counts.s}'
of them: (of|of|for|among|across) <all>{ts}
avg word: average|average|average|mean|avg|typical
sum word: total|total|combined|overall|summed
max word: maximum|highest|max|largest|greatest
min word: minimum|lowest|min|smallest
measure: '{function} <quantity>'
aggregates: '[what (is|are)|find|show|give me] the {functions} <quantity> <of them>'
avg: |
  5*[<tell> the] <avg word> <quantity> <of them>
  on average, how many {counts.s} do {ts} have|{ask:a {t}} on average|{ask:the average {t}}
  {all}<avg word> {type} {noun}|{all}[what is the] <avg word> <quantity>|<quantity> of {ts} on average
sum: |
  4*[<tell> the] <sum word> {noun} <of them>
  2*(add up|sum|sum up|total up|[what is the] sum of) the ({noun.s}|{counts.s}) <of them>
  3*how many {counts.s} do [all] [the] {ts} have (in total|altogether|combined|between them)|total [number of] {counts.s} <of them>
  {ask:all the {ts}} (in total|altogether|combined|together)|{all}[what is the] total {noun}
max: |
  4*{number}[<tell> the] <max word> <quantity> <of them>
  2*{temporal}[<tell> the] (latest|most recent|last) {noun} <of them>
  {all}{number}[what is the] <max word> [{type}] {noun}|what is the most {counts.s} (a|any) {t} has
min: |
  4*{number}[<tell> the] <min word> <quantity> <of them>
  2*{temporal}[<tell> the] (earliest|first) {noun} <of them>
  {all}{number}[what is the] <min word> [{type}] {noun}|what is the fewest {counts.s} (a|any) {t} has

# Rankings
highest: |
  {number}{up}(highest|highest|largest|greatest|biggest|most|top|maximum)
  {number}{down}(lowest|lowest|smallest|least|minimum)
  {temporal}{up}(latest|most recent)|{temporal}{down}earliest
fewest: '{up}(most|most|most|(largest|highest|greatest) number of)|{down}(fewest|least|(smallest|lowest|least) (number|amount) of)'
est: '{adj.est}|{adj.est}|{adj.est}|{adj.est}|{adj.est}|least {opposite}'
most: |
  6*is [the] <est>
  4*have the <highest> {noun}
  8*have the <fewest> {counts.s}
  2*{number}{open_verb:the ({up}most|{down}least)}|{tallied:the ({up}most|{down}fewest)}
  4*{temporal}{verb:({up}(last|most recently|latest)|{down}(first|earliest))}
more: |
  7*is {adj.er}
  2*{number}have (a|the) <bigger> {noun}|{number}{open_verb:({up}more|{down}less)}
  8*have ({up}more|{down}fewer|{down}less) {counts.s}
  4*{temporal}{verb:({up}(later|last|more recently)|{down}(first|earlier))}
most links: have the <fewest> {noun.s}|{verb:the <fewest> {kind.s}}
more links: have ({up}more|{down}fewer) {noun.s}|{verb:({up}more|{down}fewer) {kind.s}}
so many links: have {amount} {noun.s}|{verb:{amount} [different] {kind.s}}
best phrase: the {t} ({best.ing}|that {best.one})
top phrase: |
  7*the <est> {t}
  3*the {t} with the <highest> {noun}
  6*the {t} (with|with|having|that has) the <fewest> {counts.s}
  the {t} whose {noun} is [the] <highest>|the <est> of [all] the {ts}
  2*{temporal}the ({up}(last|latest|most recent)|{down}(first|earliest)) {t} {verb.ing:}
top: |
  5*(<show>|what is|which is|{people}who is) {phrase}
  2*{phrase}|<est> {t}
  6*<which> {t} {best.one}
  2*{t} ({best.ing}|that {best.one})|{all}({people}who|{things}what|which one) {best.one}
  (of|among|out of) [all] [the] {ts}, (which|which one|{people}who) {best.one}|which of the {ts} {best.one}
top few phrase: |
  5*the [top] {n} <est> {ts}
  3*the [top] {n} {ts} with the (<highest> {noun}|<fewest> {counts.s})
  2*{up}{number}the top {n} {ts} (by|in terms of|ranked by) <quantity>|the <est> {n} {ts}
  {down}{number}the bottom {n} {ts} by <quantity>
top few: |
  4*[<show>|what are|which are] {phrase}
  [top] {n} <est> {ts}|<which> {n} {ts} (are [the] <est>|have the <highest> {noun}|have the <fewest> {counts.s})
nth phrase: |
  3*the {nth} <est> {t}
  2*the {t} with the {nth} (<highest> {noun}|<fewest> {counts.s})
nth: |
  3*[<show>|what is|which is|{people}who is] {phrase}
  {nth} <est> {t}|<which> {t} (is [the] {nth} <est>|has the {nth} <highest> {noun}|has the {nth} <fewest> {counts.s})
place 2: second|second|2nd
place 3: third|third|3rd
place 4: fourth|4th
place 5: fifth|5th
sorted by: sorted by|ordered by|by|ranked by|in order of|arranged by
in order: |
  3*from [the] {adj.est} to [the] {opposite.est}|{adj.est} first
  2*<sorted by> <quantity>[,] ({up}(descending|in descending order|desc)|{down}(ascending|in ascending order))
  2*in ({up}(descending|decreasing)|{down}(ascending|increasing)) order of <quantity>
  2*{number}<sorted by> <quantity>[,] ({up}(high to low|highest first|from most to least)|{down}(low to high|lowest first|smallest first))
  2*{down}(sorted by|ordered by|in order of) <quantity>
  starting (with|from) the {adj.est}|{temporal}<sorted by> {noun}, ({up}(latest|most recent)|{down}earliest) first
a to z: alphabetically|in alphabetical order|(sorted|ordered) by name|from a to z|sorted alphabetically
z to a: in reverse alphabetical order|from z to a|by name descending
sorted: '(<show>|list|sort|rank|order|arrange) <all>{ts}[,] {how}|(list|sort|rank) [the] {ts} {how}|{ts} {how}'
sorted column: '[<show>] the {columns} of <all>{ts}[,] {how}'
group counts: |
  3*how many {ts} (are there (for|in|of) each|per|does each|for each|by) {noun}
  2*[<show> the] (number|count) of {ts} (per|by|for each|in each|grouped by) {noun}
  for (each|every) {noun}, (how many {ts} are there|count the {ts}|show the number of {ts})
  <show> (each {noun} and its|the {noun.s} and their) number of {ts}|break down [the] {ts} by {noun}
group commonest: |
  4*<which> {noun} has the <fewest> {ts}
  2*[<show>] [the] {noun} with the <fewest> {ts}|(<which> {noun}|{who}who) {by.one:the <fewest> {ts}}
  3*[what is the] ({up}most|{down}least) (common|frequent) {noun} (of|among|for) {ts}
  <which> {noun} do ({up}most|{down}the fewest) {ts} have
group having: |
  3*<which> {noun.s} (have {amount} {ts}|{by.many:{amount} {ts}})
  2*[<show>] {noun.s} (with|that have|shared by) {amount} {ts}
group each: |
  3*[<tell> the] {measure} (of {ts}|) (per|by|for each|in each|for every) {noun}
  for each {noun}, (what is|show|find) the {measure} of {ts}
group best: |
  <which> {noun} has the ({up}(highest|largest)|{down}(lowest|smallest)) {measure} (of|for|across) {ts}
  {all}(<which> {noun} has|{noun} with) the ({up}(highest|greatest)|{down}lowest) {measure}
values both: (<which> {noun.s} have|{noun.s} with) both {a} and {b}|<show> the {noun.s} shared by {a} and {b}
values but: (<which> {noun.s} have|{noun.s} with) {a} but (no|not) {b}
values none: (<which> {noun.s} (have no|do not have any)|[<show>] {noun.s} (with no|without)) {b}

# Times
year: '{year}'
month: '{month} {year}|{month} {year}|{month} of {year}'
day: '{iso}|{month} {day}[,] {year}|{day} {month} {year}|{month} {dayth}[,] {year}|[the] {dayth} of {month} {year}'
last year: last year
this year: this year
during year: (in|in|in|in|in|during|back in|as of|in early|in late|in the year|in mid) {n}
during month: (in|in|during|as of) {n}
during day: (on|on|as of) {n}
during before: (before|before|prior to) {n}
during after: after {n}
during since: since {n}|from {n} onwards
during between: between {n} and {until}|from {n} to {until}
during last year: last year
during this year: this year
during ever: ever|in the past|at any time|over the years|at some point|formerly|so far|historically
during now: now|currently|at the moment|these days|right now|today|at present
lookup then: |
  5*{period}({who}who|{what}what|{number}what) was (the {noun} of {x}|{x}'s {noun}) {when}
  4*{period}<who> ({verb.past_ask:}|{by.past_one:{x}}) {when}
  2*{period}({x} {noun}|{noun} of {x}) {when}|{period}{when}, ({who}who|{what}what|{number}what) was {x}'s {noun}
  3*{period}({ask:{x}}|how many {counts.s} did {x} have) {when}
  3*{ever}[<show>] [all] (the (former|past and present) {noun.s} of {x}|the {noun.s} {x} has ever had|{x}'s {noun.s} {when})
  2*{ever}<who> ({verb.past_ask:}|{by.past_one:{x}}) {when}|{ever}{who}who has ever been {noun} of {x}
  4*{now}(({who}who|{what}what|{number}what) is (the current {noun} of {x}|{x}'s {noun} {when})|<who> {verb.ask:} {when})
list then: |
  3*(<which> {type.s}|{people}who) {verb.past_many:{v}} {when}
  [<show>] {type.s} ({verb.ing:{v}}|whose {noun} was {v}|{v} {by.past_one:}) {when}|<which> {type} had {v} as {noun} {when}
  {ever}<which> {type.s} ever {verb.past_many:{v}}
count then: how many {type.s} ({verb.past_many:{v}}|had {v} as {noun}) {when}
ask then: |
  2*{verb.past_ask:{v}} {when}|was {v} (the {noun} of {x}|{x}'s {noun}) {when}
  2*{ever}(was {v} ever|has {v} ever been) (the {noun} of {x}|{x}'s {noun})
was: '{who}who was|{what}what was|{number}what was|name|'
held first: |
  3*<was> (the (first|first|original|earliest) {noun} of {x}|{x}'s (first|original) {noun})
  <who> ({verb.past_ask:}|{by.past_one:{x}}) (first|originally|at first)
held last: <was> (the (last|latest|most recent) {noun} of {x}|{x}'s (last|latest|most recent) {noun})
held before: |
  2*<was> (the {noun} of {x}|{x}'s {noun}) (before|prior to|just before) {v}
  2*<who> ({verb.past_ask:}|{by.past_one:{x}}) before {v}
  {who}who (preceded|came before) {v} as {noun} of {x}|{who}who did {v} (replace|succeed) as {noun} of {x}
held after: |
  2*<was> (the {noun} of {x}|{x}'s {noun}) (after|following|right after) {v}
  2*<who> ({verb.past_ask:}|{by.past_one:{x}}) after {v}
  {who}who (succeeded|replaced|took over from|followed) {v} as {noun} of {x}
held start: |
  3*(when|when|what year|on what date) did {v} become (the {noun} of {x}|{x}'s {noun}|{noun} of {x})
  since when (has {v} been {x}'s {noun}|{verb.ask:{v}})|when did {x} first {verb.base:{v}}
  when did {v} (start|begin) {by.ing:{x}}|{who}when did {v} (start|take over) as {noun} of {x}
held end: |
  3*when did {v} (stop being|cease to be) (the {noun} of {x}|{x}'s {noun})
  until when (was {v} {x}'s {noun}|{verb.past_ask:{v}})|when did {x} stop {verb.ing:{v}}
  {who}when did {v} (step down|leave|quit) as {noun} of {x}

# Units
unit: '{n} {unit}|{n} {unit}|{digits}{unit}'
unit $: ${digits}|${digits}|{n} dollars|{n} dollars|{n} usd|{digits}$
unit €: €{digits}|{n} euros|{n} eur
unit £: £{digits}|£{digits}|{n} gbp
unit kg: '{n} kg|{digits}kg|{n} kilos|{n} kilograms'
unit g: '{n} g|{digits}g|{n} grams'
unit t: '{n} tonnes'
unit m: '{n} m|{digits}m|{n} meters|{n} metres'
unit km: '{n} km|{digits}km|{n} kilometers'
unit mi: '{n} miles'
unit ft: '{n} feet|{n} ft'
unit inch: '{n} inches|{n} inch'
unit min: '{n} minutes|{n} min|{n} mins'
unit sec: '{n} seconds|{n} sec'
unit h: '{n} hours|{n} hrs|{digits}h'
unit day: '{n} days'
unit week: '{n} weeks'
unit month: '{n} months'
unit year: '{n} years'
unit gb: '{n} GB|{digits}GB'
unit w: '{n} watts|{digits}W'
unit %: '{digits}%|{n} percent'

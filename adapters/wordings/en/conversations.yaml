# Model-written templates of English follow-ups and small talk, with the slots of phrases.yaml.
# those: the items of the last answer. what: the words that replace a part of the last question.
lead: |
  (and|and|and|ok|ok and|okay,|so|now|great,|thanks,|thanks! and|cool,|i see.|nice.|right, and|then|also)
those: |
  5*(those|them|these)
  2*(those|these) {type.s}
  (those ones|that list|all of them|each of them|the above|the ones you listed)
of those: (of|of|out of|among|from) <those>
narrow: |
  9*which of <those> {pred.many}
  3*which [ones] {pred.many}|which (one|of <those>) {pred.one}
  3*<of those>[,] (which|which ones|{people}who) {pred.many}
  2*(<show>|what about|how about) (the ones|those|the ones <of those>) ({pred.ing}|that {pred.many})
  2*{people}who (of|among) them {pred.one}|which {type.s} <of those> {pred.many}
  (are there any|any) <of those> ({pred.ing}|that {pred.many})|do any of <those> {pred.base}
restrict: |
  4*(only|just|only show|keep only|now only|but only|show just) (the ones|those|{type.s}) ({pred.ing}|that {pred.many})
  2*(filter|narrow|limit|restrict) (that|it|this|the list|them|those) [down] to (the ones|those|{type.s}) ({pred.ing}|that {pred.many})
  (same|same thing|the same) [but] for (the ones|those) ({pred.ing}|that {pred.many})|(the ones|those) {pred.ing} only
  (they (must|should|have to|need to) [also] {pred.base})|{pred.ing}, please
narrow count: |
  7*how many of <those> {pred.many}
  4*how many {pred.many}
  2*<of those>[,] how many {pred.many}|count (the ones|those) ({pred.ing}|that {pred.many})
count those: |
  4*how many|how many is that|how many are there
  2*how many of <those> [are there]|count <those>|how many (in total|in all|altogether|was that|is it)
  how many {type.s} (is that|are those)|[what is] the (count|total number|number of <those>)|that's how many|just the (count|number)
list those: |
  3*which ones|(list|show|name|show me) <those>|({people}who|which|{things}what) are (they|those)
  2*what are their names|(give me|list|show) (the|their) names|which [{type.s}] are (they|those)|which ones are they
  (can i see|can you list|let me see) <those>|names|namely|{things}what are they called
attribute of those: |
  5*(what are|what is|show|give me|list|what about|how about|tell me) their ({noun.s}|{noun})
  4*(what are|what is|show|give me|list) the ({noun.s}|{noun}) (of|for) <those>
  3*{ask:(each of them|each one|each of those)}|<who> {by.one:<those>}|their {noun.s}
  2*(what about|how about) the ({noun.s}|{noun})|<which> {noun.s} do (they|those) have|how many {counts.s} do they have
also column: |
  3*(also|can you also) (show|give me|list|include) (their|the) ({noun.s}|{noun})
  3*(add|include) (the|their) {noun} [too|as well|to that|to the list]
  (with|along with) (the|their) {noun} [too|as well]|(show|include) the {noun} (too|as well)|plus [the] {noun}
top of those: |
  5*the <est> [one]
  4*which [one] {best.one}|which of <those> {best.one}
  3*the <est> [{type}] <of those>|(what about|how about|what is|which is|{people}who is) the <est> [one]
  2*<of those>[,] (which|which one|{people}who) {best.one}|the one ({best.ing}|that {best.one})
  <est>|{people}who {best.one}
top few of those: '[just|only|show] the [top] {n} <est> [ones|<of those>]|which {n} <of those> are the <est>'
nth of those: '[what about|which is] the {nth} <est> [one|<of those>]'
sort those: |
  3*(sort|order|rank|list|show|arrange) (them|those|that|these|it|the list) {how}
  {how}|can you (sort|order) (them|that) {how}
aggregate of those: |
  4*[what is|what about] their {function} <quantity>
  4*[what is|what about] the {function} <quantity> <of those>
  2*[what is|what about] the {function} {noun}
other aggregate: '[what about|how about|what is] the {function} [one]|{function}'
group those: |
  (break (that|it|them) down|split (that|them)|count them|group them) by {noun}|how many [of them] (per|for each|in each) {noun}
swap: |
  5*and {what}|what about {what}
  3*how about {what}|and what about {what}|{what}
  2*and (for|for|with) {what}|(same|the same|same question|same thing|again) [but] for {what}
  (now|ok) [for] {what}|{what} instead|(try|do|now do|check) {what} [instead]|what about (for|with) {what}|{what} then
swap bare: and {what}|what about {what}|how about {what}|{what}|(same|now|and) {what}|{what} instead
swap predicate: |
  2*(what about|how about|and) (the ones|those|{type.s}) ({pred.ing}|that {pred.many})
  (and|what about) {pred.ing}
wrong: no|no|no|nope|no no|sorry|oops|not that|that's not it|wrong|no, sorry|actually|wait|my bad|sorry, no
correct: |
  6*<wrong>[,] i meant {what}
  3*<wrong>, {what}|i meant {what}
  2*[<wrong>,] i (mean|was asking about|asked about|asked for|wanted|said|was talking about|want) {what}
  {what}, i (mean|meant)|(make that|it should be|i should have said) {what}
correct name: '[<wrong>,] (not {old}[,] [but] {what}|{what}[,] not {old})'
correct question: <wrong>, i (meant|mean|asked|was asking|wanted to know)[:] {what}|(no|nope|wrong|no no), {what}
the noun: the {noun}|the {noun}|{noun}|(its|the) {noun}
item: |
  5*the {nth} one
  2*the {nth} {type}|the {nth}
  the {nth} (of those|of them|on the list|one you listed)
item alone: '[just|only|show me|what is|which is|tell me|and] {x}'
place 1: first|first|1st
place last: last|last|last|final
greeting: |
  4*(hi|hello|hey|hiya|howdy|yo|greetings|heya) [there|again|bot|everyone|friend]
  2*good (morning|afternoon|evening|day)|(morning|evening)
  (hi|hello|hey)[,] (how are you|how is it going|anyone there|nice to meet you|i have a question)
  how are you [today|doing]|are you there|what's up|is anyone there
thanks: |
  4*[ok|great|perfect|cool|nice|awesome|got it|i see|brilliant|alright][,] (thanks|thank you|thx|ty|cheers) [a lot|so much|very much|for the help|for that|again]
  2*(ok|okay|great|perfect|cool|nice|awesome|got it|i see|good to know|makes sense|alright|interesting)
  (that helps|that was helpful|much appreciated|many thanks|that's what i needed|you've been a great help|i appreciate it)
farewell: |
  [ok|thanks|thank you|great][,] (bye|goodbye|bye bye|see you|see you later|good night|talk later|have a nice day)
  [no,] (that's all|that is all|that's it|nothing else|i'm done) [for now|for today][, thanks]
help: |
  4*what (can|do) you (do|know|answer|help with|help me with|tell me|know about) [for me|here]
  3*what (can|should|could) i ask [you|about|here]|help [me|please]
  2*what (kind|kinds|sort|type) of (questions|things) can (i ask|you answer|you do) [here]
  (who|what) are you|how (do i use this|does this work|can you help [me]|do you work)|what is this [for]
  (give me|show me) [some] (examples|example questions|an example)|what (data|information|topics) do you (have|cover)
  (hi|hello|hey), what can you do|what are your (capabilities|features)|i need help|can you help me
complaint: |
  4*[no,] (that's|that is|this is) (wrong|not right|incorrect|not correct|not it|not what i (asked|meant|wanted))
  2*(wrong|incorrect|wrong answer|not quite|not what i (asked|meant)|you misunderstood [me]|you got it wrong)
  (that doesn't (look|seem|sound) right|that can't be right|that's not my question|i didn't ask that)

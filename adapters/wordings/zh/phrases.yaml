# Model-written templates of Chinese questions, with the keys and slots of en/phrases.yaml.
# per: the measure word of the type. kind_per: that of a relation's objects.
# open_verb, open_by: the predicates that end with their operand, which can then be left out.
stop words: 属于 位于 的 是 了 在 有 多少 什么 哪里 哪儿 哪个 哪 谁 吗 几 怎么样 怎么 由 于 被 时候 要 能 可以 多 过 个
show: 列出|找出|查一下|给我|帮我找|推荐|显示|查询|搜一下|我想找|我要|看看|告诉我|帮我查查|请列出|我想看看|给我找一下|筛选出|罗列一下
tell: 告诉我|查一下|帮我查一下|我想知道|说一下|给我|查询|看下|介绍一下|说说|报一下
all: '||||所有|全部|所有的'
which one: 哪{per}|哪{per}|哪个|哪一{per}|什么
who: '{who}谁|{who}谁|{who}哪位|{place}(哪里|哪儿|什么地方)|{what}什么{kind}|哪{kind_per}{kind}|{what}{category}什么|{many}哪些{kind}'
whom: '{who}(谁|哪些人)|哪些{kind}|哪些{kind}|{what}什么{kind}|哪几{kind_per}{kind}|{what}(什么|哪些)'
is what: |
  3*{who}是(谁|谁|哪位)|{what}是(什么|什么|哪个|啥)|{number}(是多少|是多少|有多少|多少|为多少)
  3*{temporal}是(什么时候|哪年|哪一年|多少)|{text}是(什么|多少|啥)|{place}(在哪|是哪里|在哪儿)
  2*{many}(有哪些|都有哪些|有什么|包括哪些)|{many}{who}(有谁|都有谁)|{date}是(哪天|几月几号)
  是什么|呢
chat: |
  3*(请问|请问|请问一下，|你好，|您好，请问|麻烦问下，|想问一下|我想问问，|那个，|嗯，|对了，|打扰一下，|哎，|不好意思，){q}
  2*(你知道|我想知道|能告诉我|帮我看看|帮我查一下|可以说说){q}
  (我记不清了|我不太清楚|我忘了|不着急|没别的事|朋友问我|好的|谢谢|听起来不错)，{q}
  {q}，(谢谢|麻烦了|你知道吗|我不记得了|能告诉我吗|有人知道吗|你了解吗|多谢啦|我没查到)
chat command: (麻烦|你好，|请|好的，|嗯，|不好意思，|我不太懂，){q}|{q}(，谢谢|吧|，麻烦了|，不着急)
follow up: (那|那|那么|还有，|好的，那|另外，|嗯，那|对了，){q}
pronoun: |
  4*{things}它/它/它|{people}他/他/他
  2*{people}她/她/她
  这个/这个/这个|这{per}{type}/这{per}{type}/这{per}{type}|那{per}/那{per}/那{per}|该{type}/该{type}/该{type}
named: '{type}{name}|{name}这{per}{type}|{things}《{name}》|“{name}”|叫{name}的{type}'
near name: '{things}{name}(2|3|二号|Pro|Max|二代|青春版|加强版|B|二期)|{people}{name}(华|明|芳)'
off topic: |
  (今天|明天|周末)(天气怎么样|会下雨吗|堵不堵车|有什么新闻|股市怎么样|穿什么好)
  (怎么|如何)(重置密码|减肥|煮鸡蛋|学游泳|申请退款|系领带|哄孩子睡觉)
  (给我讲个笑话|唱首歌吧|帮我写首诗|定个闹钟|把灯关了|给妈妈打电话|翻译成英文)
  为什么(天是蓝的|猫会打呼噜|网速这么慢|人会做梦|海水是咸的)|(人生的意义是什么|世界上有鬼吗|我会发财吗)
  <show>(星座运势|彩票号码|脑筋急转弯|绕口令|外星人)|哪个(神仙|恐龙|海盗|妖怪)(最厉害|活得最久|法宝最多)

# Noun phrases
noun one: '{type}'
noun many: '{type}'
before noun: '{a}{b}|{a}的{b}'
qualified: '{b}的{a}'
clauses: '{a}的{b}|{a}且{b}|{a}并且{b}|{a}、{b}|{a}而且{b}|{a}，同时{b}|{a}又{b}'
clause one: '{pred.ing}'
clause many: '{pred.ing}'
and: '{a}和{b}|{a}和{b}|{a}和{b}|{a}与{b}|{a}跟{b}|{a}以及{b}|{a}、{b}|{a}还有{b}'
comma: '{a}、{b}'
either: '{a}或{b}|{a}或者{b}|{a}或是{b}'
or list: '{a}还是{b}'
name noun: 名字|名称
attribute: '{noun}'
the attribute: |
  6*{x}的{noun}
  2*{short}{x}{noun}
  2*{link}{by.ing:{x}}的[那个]{kind}|{link}{x}{open_verb.ing:}的[那个]{kind}
  {inverse}{role}是{x}的{kind}

# Lookups
lookup: |
  9*{x}的{noun}<is what>
  9*{ask:{x}}
  3*{ask:{x}}|{x}{noun}<is what>
  2*<tell>{x}的{noun}|{x}[的| ]{noun}|(你知道|知道|能说说|了解|有){x}的{noun}吗
  8*{x}{verb:<who>}
  4*{who}[是]谁{by:{x}}|{what}哪{kind_per}{kind}{by:{x}}
  2*{who}谁是{x}的{noun}|{many}{x}[都]有(哪些|什么){noun}|{category}{x}(是|属于)(什么|哪种|啥){noun}
  {by.ing:{x}}的是<who>|{x}{open_verb.ing:}的{kind}<is what>
  7*{temporal}{x}{verb:(什么时候|哪年|哪一年|何时|啥时候)}|{date}{x}{verb:(哪天|几号)}
  7*{x}[一共]有(多少|几){counts}
  2*{number}{x}{open_verb:多少}|{x}{tallied:(多少|几)}
lookup back: |
  7*{x}[都]{verb:<whom>}
  5*<whom>{by:{x}}
  3*{by.ing:{x}}的{kind}(有哪些|都有什么|是哪些)|{x}{open_verb.ing:}的{kind}(有哪些|都有什么|是什么|)
  2*<show>({x}{open_verb.ing:}|{by.ing:{x}})的{kind}|(说|推荐|举)一{kind_per}{x}{open_verb.ing:}的{kind}
  3*{x}的{noun}(有哪些|都有哪些|)|{x}[都]有(哪些|什么|啥){noun}
  2*{unrivalled}{x}[都]有(哪些|什么|啥){kind}|(哪些{kind}|谁)的{role}(包含|包括|里有){x}
  2*{x}是(哪些|哪个){kind}的{role}|哪些{kind}的{role}是{x}|{who}{x}是谁的{role}|{who}谁的{role}是{x}
lookup elliptic: |
  3*{noun}呢
  2*{noun}<is what>|{ask:}
  {x}的{noun}呢|有(多少|几){counts}|知道{noun}吗|{verb:<who>}|{temporal}{verb:什么时候}
lookup besides: 除了{y}[以外]，{question}|除{y}外{question}|{question}，{y}(除外|就不用说了|我已经知道了)|{question}，(不算|不要|别说){y}
lookup several: |
  3*{x}的{noun}(分别|各|分别|)(是什么|{number}是多少|{who}是谁)
  <tell>{x}的{noun}|{ask:{x}分别}|{x}(分别|各){verb:<who>}|{x}(各|分别)有多少{counts}
count of: |
  4*{x}[一共|总共]有(多少|几)[{kind_per}]{noun}
  4*{x}[一共|总共]{verb:(多少|几){kind_per}{kind}}|有(多少|几){kind_per}{kind}{by:{x}}
  {x}的{noun}(有几个|有多少|数量是多少|数量|总数)|{by.ing:{x}}的{kind}有(多少|几){kind_per}
record lookup: |
  3*{x}的{noun}<is what>|{x}{tallied:(多少|几)}|{x}{verb:<who>}|{ask:{x}}
  {x}有多少{counts}|{x}{noun}
in record: |
  4*{temporal}{amount}[，]{question}
  2*{pred.ing}(的时候|时|那次)[，]{question}|{implicit}在{v}，{question}
each period: 每个{noun}|单个{noun}
columns of entity: '{x}的{columns}(分别是什么|是什么|是多少|分别是多少|)|<tell>{x}的{columns}'
two questions: '{a}(？|，|，){b}|{a}，(还有|另外){b}'
second question: '{ask:}|{ask:}|{noun}<is what>|{noun}呢'
sum of named: '{x}[的|，]{noun}(一共|加起来|总共|合计)[是]多少|{ask:{x}(一共|加起来)}|{x}的总{noun}'
avg of named: '{x}的平均{noun}[是多少]|{x}[的]{noun}平均[是]多少'
bare list: '{xs}|<show>{xs}|(叫|名为){xs}的{type}'
which of: '{xs}(，|，|中)哪{per}{pred}|{xs}，{people}谁{pred}'
choice: |
  5*{both}[，|相比，|比，](哪个|哪{per}|哪一个|{people}谁|{people}谁){pred}
  2*(哪个|哪{per}{type}|{people}谁){pred}，{xs}|{both}(中|之间|里|当中)(哪个|{people}谁){pred}
ask: |
  7*{x}{pred}吗
  4*{x}{pred.ask}
  {x}{pred}(，对吗|，是吗|吧|么|，对不对)|(听说|我记得){x}{pred}，是(真的|这样)吗
ask both: '{x}{a}(而且|并且|且){b}吗|{x}是不是{a}，(而且|还){b}'
ask is: '{v}是{x}的{noun}吗|{v}是不是{x}的{noun}|{x}的{noun}(是{v}吗|是不是{v}|是否为{v})'
ask flag: '{x}有{noun}吗|{x}有没有{noun}|{x}是{high}的吗|{x}{verb}不|{x}{verb}么'

# Conditions
is: |
  9*{verb:{v}}
  4*={v}{open_by.ing:}
  5*{noun}(是|是|为){v}
  5*{adjectival}{implicit}+{v}
  6*{nominal}{implicit}*{v}
  2*{adjectival}{implicit}{category}是{v}的|{implicit}{place}在{v}|{implicit}{link}={v}|{implicit}{place}={v}
  {many}{noun}(有|包括|里有|包含){v}|{inverse}是{v}的{role}
is not: |
  6*{verb.not:{v}}
  3*{noun}(不是|不为){v}
  =不是{v}{open_by.ing:}|{adjectival}{implicit}(+非{v}|不是{v}的)|{implicit}{place}不在{v}|{many}{noun}(里没有|不含|不包括){v}
  {single}{adjectival}{implicit}=(除了|除){v}(以外|之外)
neither: '{verb.not:{v}}|{noun}[既]不是{a}也不是{b}|{noun}不是{v}'
both: '{verb:{a}和{b}}|同时{verb:{a}和{b}}|{noun}(既有{a}又有{b}|同时有{a}和{b})|={a}和{b}都{open_by.ing:}'
but: '{verb:{a}}但(没有|不包括){b}|{noun}有{a}(但|却|而)没有{b}'
or: '{a.ing}(或|或者|或者是){b}|要么{a}要么{b}'
amount: |
  6*{noun}{versus}
  5*{verb:{amount}}
  7*{bare}有{amount}{counts}|{bare}{le}有{n}{counts}(以下|以内)|{bare}{ge}(有{n}{counts}以上|至少有{n}{counts})
  4*{implicit}{measured}{amount}|{unitless}{amount}
  2*{strict}{measured}比{n}{adj}|{noun}{amount}
amount eq: '{n}|{n}|{n}|(正好|刚好){n}'
amount ne: 不是{n}
amount lt: 不到{n}|不到{n}|少于{n}|不足{n}|低于{n}|不满{n}
amount gt: 超过{n}|超过{n}|多于{n}|大于{n}|高于{n}
amount le: 不超过{n}|不超过{n}|最多{n}|至多{n}|{measured}{n}(以内|之内)|{measured}{n}以下|{measured}{n}[及]以下
amount ge: '{measured}{n}以上|{measured}{n}以上|至少{n}|不少于{n}|{measured}{n}[及]以上|不低于{n}|起码{n}'
amount between: '{a}到{b}|{measured}{a}到{b}之间|{a}至{b}'
amount either: '{a}或{b}|{a}或者{b}'
versus eq: (是|为|等于|正好是|刚好是){n}
versus ne: (不是|不等于){n}
versus lt: (低于|低于|小于|不到|少于|不足|<){n}|比{n}(低|少|小)
versus gt: (高于|大于|超过|超过|多于|>){n}|比{n}(高|多|大)
versus le: (不超过|不超过|不高于|不大于|最多|小于等于|<=){n}|[在]{n}(以内|及以下|以下|以下)
versus ge: (不低于|至少|不少于|达到|大于等于|不小于|>=){n}|[在]{n}(以上|以上|及以上)
versus between: 在{a}(到|和|至){b}之间|介于{a}和{b}之间
versus either: 是{a}或{b}
tally eq: '{n}|(正好|恰好|刚好){n}'
tally gt: 超过{n}|多于{n}
tally ge: 至少{n}|不少于{n}
tally lt: 不到{n}|少于{n}
tally le: 不超过{n}|最多{n}
time: |
  8*{verb:{amount}}
  3*{noun}(在|是){amount}
  2*{implicit}={amount}|{lt}{noun}早于{n}|{gt}{noun}晚于{n}|{le}{noun}不晚于{n}|{ge}{noun}不早于{n}
time eq: '{n}|{relative}'
time ne: '{n}以外的时间'
time lt: '{n}(以前|之前|前)'
time gt: '{n}(以后|之后|后)'
time le: '{n}(及以前|或更早|及之前)'
time ge: '{n}(以来|及以后|或更晚|起|至今)'
time between: '{a}(到|至){b}[之间|期间]'
time either: '{a}(或|或者){b}'
flag: '{verb}|{verb}|{verb}|+{high}|有{noun}|=带{noun}|是{high}的'
flag not: '{verb.not}|{verb.not}|{verb.not}|+{low}|没有{noun}|=(不带|无|没){noun}|+非{high}|不是{high}的'
free: +免费|+免费|免费|免费|是免费的|不要钱|不收费|不花钱
has any: 有{noun}|有{noun}|{verb:{kind}}|至少有一{kind_per}{noun}|(登记了|留了){noun}
has none: (没有|没有|没|无){noun}|{verb.not:任何{kind}}|没有任何{noun}|{noun}为空|(查不到|找不到|没留|没写|没登记){noun}|缺少{noun}
bigger: '{number}{up}(高|大|多)|{number}{down}(低|小|少)|{temporal}{up}晚|{temporal}{down}早'
than: |
  7*比{y}[更|还|要]{adj}
  5*{noun}比{y}[更|还]<bigger>
  2*{number}{noun}({up}(高于|超过|大于|高过|多过)|{down}(低于|小于|不如|低过|少于)){y}|没[有]{y}[那么]{opposite}
  4*{temporal}{verb:({up}(比{y}晚|在{y}之后)|{down}(比{y}早|在{y}之前))}
as much as: 不比{y}{opposite}|至少和{y}一样{adj}|{number}{noun}({up}(不低于|不少于)|{down}(不高于|不超过)){y}|{temporal}{noun}({up}不早于|{down}不晚于){y}
same: |
  3*(和|跟|与){y}{noun}(相同|一样)|{noun}(和|跟|与){y}(相同|一样)
  {single}{category}=(和|跟){y}同一个{noun}|{number}(和|跟){y}一样{high}|(和|跟){y}{verb:同一个{kind}}|{year}(和|跟){y}{verb:同一年}
different: (和|跟|与){y}{noun}(不同|不一样)|{noun}(和|跟){y}(不同|不一样)
tested: '{noun}{test}{v}'
test eq: 是|等于
test lt: '{temporal}早于|{number}(低于|小于)'
test gt: '{temporal}晚于|{number}(高于|大于|超过)'
test le: '{temporal}不晚于|{number}(不超过|不高于)'
test ge: '{temporal}不早于|{number}(不低于|不小于)'
than average: '{noun}({up}(高于|超过)|{down}低于)平均[值|水平]|比平均[水平]{adj}|{noun}在平均(值|水平)({up}以上|{down}以下)'
besides: =除了{y}(以外|之外)|=除{y}(外|以外)|={y}(以外|之外)|不是{y}
part: '{part}|{part}|“{part}”|{letter}{part}字|{letter}“{part}”字'
contains: '{noun}(里带|里有|中含有|包含|带|中有|里面有|含)<part>'
starts_with: '{noun}(以|是)<part>开头|{own}=以<part>开头|{noun}开头是<part>'
ends_with: '{noun}(以|是)<part>结尾|{own}=以<part>结尾|{noun}(最后|末尾)是<part>'
linked: |
  4*{noun}{pred}
  3*{verb:{pred.ing}的{kind}}
  ={pred.ing}的{kind}{open_by.ing:}
linked not: '{verb.not:{pred.ing}的{kind}}|没有{pred.ing}的{noun}'

# Lists, counts and aggregates
list: |
  7*<show><all>{ts}
  7*{ts}(有哪些|有哪些|都有哪些|是哪些|有什么|是哪几{per}|{people}有谁|{people}都是谁|{filtered}是哪{per})
  8*(哪些|哪些|哪几{per}|哪{per}|有哪些|什么){heads}{pred}
  4*[都]有(哪些|什么){ts}
  3*{filtered}{ts}|{lone}({people}谁|{people}哪些人|{things}哪些|{things}哪个){pred}
  2*{heads}(中|里|里面|当中)[，](哪些|哪几{per}|{people}谁){pred}
  {lone}{pred.ing}的(有哪些|都有什么)|(把|将)<all>{ts}(列出来|找出来)|{ts}(名单|列表|清单)|(找|推荐|来)(一|几){per}{ts}
count: |
  5*[一共|总共]有(多少|几)[{per}]{ts}
  5*{ts}[一共|总共|共]有(多少|几{per}|多少{per})
  5*[有](多少|几){per}{heads}{pred}
  2*{ts}的(数量|总数|个数|数目)[是多少]|(统计|数|算)一下{ts}(的数量|有多少|有几{per})
  {lone}{pred.ing}的有(几{per}|多少)|{lone}{people}有(多少|几个)人{pred}
exists: 有{ts}吗|有没有{ts}|是否(有|存在){ts}|有没有哪{per}{head}{pred}|{ts}有吗
attribute of all: |
  4*<all>{ts}的{noun}[分别|都]<is what>
  3*<show><all>{ts}的{noun}|{filtered}{ask:{t}}
  {filtered}{ts}[都]{verb:<who>}|{all}(每{per}|各{per}){t}的{noun}|{all}{ts}[都]有哪些[不同的]{noun}
columns of all: |
  3*<show>(<all>{ts}|{all}每{per}{t})的{columns}
  2*(<all>{ts}|{all}各{t})的{columns}[分别是什么|是什么]|<show><all>{ts}(及其|以及它们的|和对应的){others}
count distinct: '{ts}[一共]有(多少|几)(种|个)不同的{noun}|{ts}的{noun}[一共]有(几|多少)种|{all}{category}[一共]有(几|多少)种{noun}'
avg word: 平均
sum word: 总|合计
max word: 最高|最大
min word: 最低|最小
measure: '{function}{noun}'
aggregates: '[<tell>]{ts}的{functions}{noun}[分别是多少]'
avg: |
  4*<all>{ts}的平均{noun}[是多少|是多少|有多少]
  2*{ts}[的]{noun}(平均是多少|的平均值[是多少]|平均多少)|(算一下|求|<tell>){ts}的平均{noun}
  2*{ask:{ts}平均}|{ts}平均有(多少|几){counts}|{all}平均{noun}是多少|{ts}{noun}均值
sum: |
  3*<all>{ts}的(总{noun}|{noun}总和|{noun}合计|{noun}之和)[是多少]
  3*<all>{ts}[的]{noun}(加起来|一共|总共|加在一起)(是多少|有多少|多少)
  2*{ts}(一共|总共|加起来)有多少{counts}|{ask:<all>{ts}加起来}|(算一下|求|统计){ts}的总{noun}
max: |
  {number}{ask:{ts}(最多|最高)}
  {number}{ts}(的|中|里)<max word>[的]{noun}是多少|{number}{ts}的{noun}(最高|最大|最多)(是多少|能到多少|值)
  {temporal}{ts}(中|里)最晚的{noun}是(什么时候|哪年)|{all}{number}<max word>的{noun}是多少
min: |
  {number}{ask:{ts}(最少|最低)}
  {number}{ts}(的|中|里)<min word>[的]{noun}是多少|{number}{ts}的{noun}(最低|最小|最少)(是多少|值)
  {temporal}{ts}(中|里)最早的{noun}是(什么时候|哪年)|{all}{number}<min word>的{noun}是多少

# Rankings
most: |
  6*最{adj}
  5*{noun}最<bigger>
  3*{temporal}{verb:最({up}(晚|近)|{down}(早|先))}
more: |
  6*[更|更|比较]{adj}
  4*[的]{noun}[更|比较]<bigger>|{temporal}{verb:({up}(更晚|后)|{down}(更早|先))}
most links: '{noun}[数量]最({up}多|{down}少)|{open_verb.ing:}的{kind}最({up}多|{down}少)|{verb:最({up}多|{down}少){kind}}'
more links: '{noun}[更|比较]({up}多|{down}少)|{open_verb.ing:}的{kind}更({up}多|{down}少)'
so many links: 有{amount}{kind_per}{noun}|{verb:{amount}{kind_per}{kind}}|{noun}[数量]{amount}{kind_per}
best phrase: '{best.ing}的[那{per}]{t}|{ts}(中|里){best.ing}的[那{per}]'
top phrase: '<most>的[那{per}]{t}|{ts}(中|里|里面)<most>的[那{per}|一{per}]'
top: |
  5*{phrase}是(哪{per}|哪个|哪一{per}|{things}什么|{people}谁|{people}谁)
  5*<which one>{t}{best}
  3*{ts}(中|里|里面|当中|，|)(哪{per}|哪个|{people}谁){best}
  2*[<show>]{phrase}|{all}({people}谁|{things}哪个){best}
  ({people}谁|哪个)是{phrase}|{phrase}叫什么[名字]
top few phrase: |
  4*<most>的[前]{n}{per}{t}
  2*{ts}(中|里)<most>的[前]{n}{per}|{up}{number}{noun}(排名前|排前|前){n}[名]的{t}
  前{n}{per}<most>的{t}
top few: '[<show>]{phrase}|{phrase}(是哪些|有哪些|是哪几{per}|分别是什么)'
nth rank: '{nth}{adj}|{nth}{adj}|{noun}{nth}<bigger>|{number}{up}{noun}(排|排名){nth}|{number}{down}{noun}倒数{nth}'
nth phrase: <nth rank>的{t}|{ts}(中|里)<nth rank>的[那{per}]
nth: '{phrase}是(哪{per}|哪个|{things}什么|{people}谁)|[<show>]{phrase}|<which one>{t}<nth rank>'
place 2: 第二|第二|第2
place 3: 第三|第三|第3
place 4: 第四|第4
place 5: 第五|第5
in order: |
  4*(按|按照|根据){noun}({number}{up}从(高到低|大到小|多到少)|{number}{down}从(低到高|小到大|少到多)|{temporal}{up}从晚到早|{temporal}{down}从早到晚)
  2*按{noun}({up}(降序|倒序)|{down}(升序|))|从[最]{adj}到[最]{opposite}
a to z: 按(名字|名称|字母顺序|名称升序)
z to a: 按(名字|名称)(倒序|降序)
sorted: (把|将|给)<all>{ts}{how}(排序|排一下|排列|排个序|列出来)|{how}(列出|排列|显示)<all>{ts}|{ts}{how}(排序|排)|<show>{ts}，{how}排
sorted column: '{how}列出{ts}的{columns}|<show>{ts}的{columns}，{how}(排序|排列)'
group counts: |
  (每个|各个|各|每种|不同){noun}(各有|分别有|有|的)(多少|几{per}){ts}
  (按|按|分){noun}(统计|分组统计|汇总|列出|数一下){ts}[的](数量|个数)|(各|每个){noun}的{ts}数量[是多少]
group commonest: |
  2*哪(个|种){noun}的{ts}最({up}多|{down}少)
  {ts}最({up}多|{down}少)的{noun}<is what>|{ts}(中|里)最({up}常见|{down}少见)的{noun}是(什么|哪个)
  ({who}谁|哪个{noun}){open_by.ing:}的{ts}最({up}多|{down}少)
group having: 哪些{noun}(有{amount}{per}{ts}|{by:{amount}{per}{ts}})|[<show>]有{amount}{per}{ts}的{noun}
group each: (每个|各|各个){noun}的{ts}[的]{measure}[分别是多少|是多少]|按{noun}统计{ts}的{measure}
group best: 哪个{noun}的{ts}{measure}最({up}高|{down}低)|{ts}{measure}最({up}高|{down}低)的{noun}是哪个
values both: 哪些{noun}(既有{a}又有{b}|同时有{a}和{b})
values but: 哪些{noun}有{a}(但|却)没有{b}
values none: 哪些{noun}没有{b}

# Times
year: '{year}年'
month: '{year}年{month}月[份]'
day: '{iso}|{year}年{month}月{day}(日|日|号)'
last year: 去年
this year: 今年
during year: '{n}|{n}|在{n}|{n}(的时候|时|初|底|那会儿|期间)'
during month: '[在]{n}[的时候]'
during day: '[在]{n}[那天]'
during before: '{n}(以前|之前)'
during after: '{n}(以后|之后)'
during since: '[自]{n}以来|从{n}起'
during between: '{n}(到|至){until}[间|期间]'
during last year: 去年
during this year: 今年
during ever: 曾经|以前|过去|历史上|历来
during now: 现在|目前|当前|如今|眼下
lookup then: |
  4*({when}[，]{x}|{x}{when})的{noun}<is what>
  3*{x}{when}{verb:<who>}|{when}{who}[是]谁{by:{x}}
  2*{ask:{x}{when}}|{ever}{x}(的历任{noun}有哪些|有过哪些{noun})|{now}{x}的现任{noun}{who}是谁
list then: '{when}(哪些{type}|{people}谁){verb:{v}}|{when}{verb.ing:{v}}的{type}有哪些|{when}哪些{type}的{noun}是{v}'
count then: '{when}有(多少|几){per}{type}{verb:{v}}|{when}{noun}是{v}的{type}有多少'
ask then: '{x}{when}{verb:{v}}吗|{when}{x}的{noun}是{v}吗|{v}{when}是不是{x}的{noun}|{ever}{who}{v}(当|做)过{x}的{noun}吗'
held first: '{x}(的第一个|最早的|最初的|{who}的第一任|{who}的首任){noun}<is what>|{x}(最早|最初|一开始){verb:<who>}'
held last: '{x}(的最后一个|最近的|{who}的最后一任|{who}最近一任){noun}<is what>'
held before: '[在]{v}(之前|以前)[，]{x}(的{noun}<is what>|{verb:<who>})|{x}在{v}之前的{noun}<is what>|{who}{v}的上一任{x}{noun}是谁'
held after: '[在]{v}(之后|以后)[，]{x}(的{noun}<is what>|{verb:<who>})|{x}在{v}之后的{noun}<is what>|{who}谁接替{v}(成为|当了){x}的{noun}'
held start: '{v}[是](什么时候|哪年|何时)(成为|{who}当上|{who}开始担任){x}的{noun}|{x}[是]从(什么时候|哪年)(开始|起){verb:{v}}'
held end: '{v}(什么时候|哪年|何时)(不再是|{who}卸任|{who}不再担任){x}的{noun}|{x}(什么时候|从哪年起)不再{verb.ing:{v}}'

# Units
unit: '{n}{unit}'
unit 元: '{n}元|{n}元|{n}块|{n}块钱'
unit 公斤: '{n}公斤|{n}千克|{digits}kg'
unit 克: '{n}克|{digits}g'
unit 公里: '{n}公里|{n}千米|{digits}km'
unit 厘米: '{n}厘米|{digits}cm'
unit 小时: '{n}[个]小时'
unit 英寸: '{n}英寸|{n}寸'
unit 毫安时: '{n}毫安[时]|{digits}mAh'

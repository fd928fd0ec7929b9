# Model-written relations that several domains share. en/relations.yaml describes the fields.
# `counts` is a measure word with its noun.
price: {is: number 10 9000 dated free, unit: 元, like: money, noun: 价格|售价|价钱|单价, label: 定价|零售价, verb: 卖|售价|要, ask: _多少钱|_卖多少钱|_要多少钱|_怎么卖|_什么价|买_得花多少钱, high: 贵, low: 便宜|便宜|实惠}
fee: {is: text terms, like: money, noun: 收费标准|费用|收费|价格, ask: _怎么收费|_要花多少钱|_多少钱|_收费贵不贵}
weight: {is: number 1 200, unit: 公斤, like: weight, noun: 重量|体重|分量, label: 净重, verb: 重, ask: _有多重|_多重|_多少公斤, high: 重|沉, low: 轻}
grams: {is: number 90 2500, unit: 克, like: weight, noun: 重量|分量, label: 净重|净含量, verb: 重, ask: _有多重|_多重|_多少克, high: 重|沉, low: 轻|轻便}
height: {is: number 150 215, unit: 厘米, like: size, noun: 身高|个子|个头, verb: 身高, ask: _有多高|_多高, high: 高, low: 矮}
tallness: {is: number 5 600, unit: 米, like: size, noun: 高度, verb: 高, ask: _有多高|_多高, high: 高, low: 矮|低}
distance: {is: number 5 3000, unit: 公里, like: size, noun: 长度|里程|全长, verb: 长|全长, ask: _有多长|_多少公里, high: 长, low: 短}
area: {is: number 30 900, unit: 平方米, like: size, noun: 面积|大小, label: 建筑面积, verb: 占地, ask: _有多大|_多大面积|_多少平, high: 大|宽敞, low: 小}
speed: {is: number 20 350, noun: 速度|最高时速|时速, verb: 能跑, ask: _有多快|_能跑多快, high: 快, low: 慢}
duration: {is: number 5 240, unit: 分钟, like: duration, noun: 时长|用时|时间长度, verb: 长达|需要|持续, ask: _有多长|_要多久|_多长时间, high: 长|久|耗时, low: 短}
period: {is: text span, like: duration, noun: 所需时间|周期|建议时长, ask: _需要多久|_大概要多长时间|_得花多少时间}
rating: {is: number 1.0 9.9, unit: 分, like: quality, noun: 评分|得分|分数|口碑, label: 用户评分, verb: 得了|被评为, ask: _多少分|_评价怎么样|_评分高不高|_几分, high: 好|受好评, low: 差}
sales: {is: number 10 90000, noun: 销量|销售量, label: 月销, verb: 卖出了_件, ask: _卖了多少|_卖得怎么样, high: 畅销|好卖|热销, low: 滞销}
stock: {is: number 0 500, noun: 库存|存货|库存量, label: 剩余数量, counts: 件库存|件存货, verb: 还剩_件, ask: _还剩多少|_还有多少货}
population: {is: number 20000 20000000 dated, noun: 人口|人口数|常住人口, counts: 人|居民, ask: _住着多少人}
staff: {is: number 5 9000, noun: 员工数|人数|规模, counts: 名员工|个员工|人, ask: 多少人在_上班|_有多大规模, high: 大, low: 小}
revenue: {is: number 100000 90000000, unit: 元, like: money, noun: 营收|收入|营业额, verb: 收入, ask: _一年赚多少钱, high: 赚钱}
budget: {is: number 20000 9000000, unit: 元, like: money, noun: 预算|经费|投资额, verb: 投入了, ask: _花了多少钱, high: 烧钱}
salary: {is: number 3000 60000 dated, unit: 元, like: money, noun: 工资|月薪|薪水|收入|薪资, verb: 挣|月入|每月拿, ask: _挣多少钱|_一个月赚多少|_拿多少工资, high: 能挣钱}
age: {is: number 18 70, unit: 岁, like: time, noun: 年龄|年纪|岁数, ask: _多大了|_几岁|_今年多大|_多少岁, high: 年长|老|大, low: 年轻|小}
born: {is: date 1950 2004, noun: 出生日期|生日|出生时间, verb: 是_出生的|_出生|生于, high: 年轻, low: 年长}
released: {is: year 1980 2025, noun: 发行年份|年份|发行时间, verb: 是_发行的|_发行|_推出|_问世, high: 新, low: 老|早}
launched: {is: date 2012 2025, noun: 上市时间|发布日期|发售日, verb: 是_上市的|_发布|_上市|_开售, high: 新, low: 旧|老}
founded: {is: year 1900 2020, noun: 成立时间|创立年份|创办时间, verb: 是_成立的|_成立|_创办|创建于, high: 新|年轻, low: 老|历史悠久}
built: {is: year 1950 2024, noun: 建成年份|建造时间|年代, verb: 是_建成的|_建成|建于|_竣工, high: 新, low: 老|旧}
hired: {is: date 2005 2025, noun: 入职时间|入职日期, verb: 是_入职的|_入职|_加入, high: 新, low: 资深}
starts: {is: date 2022 2026, noun: 开始日期|开始时间, verb: _开始|_启动, high: 晚, low: 早}
ends: {is: date 2024 2028, noun: 截止日期|结束时间, verb: _结束|_到期|_截止}
color: {is: category adj, noun: 颜色|配色|色彩, values: 红色|蓝色|黑色|白色|银色|绿色|金色|灰色|粉色, ask: _是什么颜色的|_什么色}
material: {is: category adj, noun: 材质|材料|用料, values: 实木|金属|塑料|玻璃|真皮|陶瓷|棉麻|铝合金, verb: 是用_做的|由_制成|采用, ask: _是什么做的}
status: {is: category adj dated, like: state, noun: 状态|进度|当前状态, values: 进行中|已完成|待审核|已取消|已暂停|延期, verb: 处于_状态, ask: _现在怎么样了|_进展如何}
level: {is: category adj, noun: 难度|级别|等级, values: 初级|中级|高级|入门|专业级, verb: 属于, ask: _难不难}
gender: {is: category adj, noun: 性别, values: 男|女, ask: _是男是女|_是男的还是女的}
nationality: {is: link country adj, like: place, noun: 国籍, verb: 是_人|来自, ask: _是哪国人|_是哪个国家的}
language: {is: category adj, noun: 语言|语种, values: 汉语|英语|日语|法语|粤语|韩语|德语, verb: 使用|用的是}
city: {is: link city adj, like: place, noun: 城市|所在地|所在城市|位置, verb: 位于|在|坐落在|地处, ask: _在哪|_在哪里|_在什么地方|_在哪个城市}
origin: {is: link country adj, like: place, noun: 产地|原产地|原产国, verb: 产自|来自|是_产的|从_进口, by: 出产|出口, ask: _是哪里产的|_是哪儿来的}
birthplace: {is: link city, like: place, noun: 出生地|籍贯|老家|家乡, verb: 出生在|是_人|来自|生在, ask: _是哪里人|_在哪出生的}
headquarters: {is: link city dated, like: place, noun: 总部|总部所在地|驻地, verb: 位于|设在|在, ask: _在哪里|_总部在哪}
maker: {is: link company adj, like: maker, noun: 品牌|厂家|制造商|生产商|牌子, label: 厂商, verb: 是_生产的|由_制造|是_出的|出自, by: 生产|制造了|推出了|出了, ask: _是哪家的|_是什么牌子|_是谁家做的}
supplier: {is: link company adj, like: maker, noun: 供应商|供货商, verb: 由_供货|是从_进的, by: 供应|提供}
owner: {is: link person dated, like: leader, noun: 负责人|主管|管理员, verb: 由_负责|归_管, by: 负责|管理|管, ask: _的事该找谁}
chief: {is: link person dated, like: leader, noun: 总经理|老板|总裁|一把手, label: CEO, verb: 由_领导|由_掌管, by: 领导|掌管|执掌}
founder: {is: link person, noun: 创始人|创办人, verb: 是_创办的|由_创立, by: 创办了|创立了}
school: {is: link school, noun: 毕业院校|母校|学校, verb: 毕业于|是_毕业的|在_上过学, by: 培养了, back: 校友|毕业生, ask: _在哪上的学}
spouse: {is: link person dated, noun: 配偶|爱人|妻子|丈夫, verb: 和_结了婚|嫁给了|娶了}
awards: {is: category many, noun: 奖项|荣誉|奖, label: 获奖情况|主要成就, values: 金奖|最佳新人奖|评委会大奖|年度大奖|观众选择奖|银奖, verb: 获得过|拿过|得过, back: 得主}
phone: {is: text phone, like: contact, noun: 电话|联系电话|电话号码|联系方式, ask: 怎么联系_|找_打什么号码}
email: {is: text email, like: contact, noun: 邮箱|电子邮件, ask: 怎么给_发邮件}
address: {is: text address, like: place, noun: 地址|详细地址|具体位置, ask: _具体在哪|_在哪条路上|_怎么走|_在什么位置}
hours: {is: text hours, like: time, noun: 营业时间|工作时间|服务时间, ask: _几点开门|_什么时候开|_几点关门|_几点到几点上班}
advice: {is: text advice, noun: 注意事项|使用说明|用法, ask: _怎么用|用_要注意什么}
summary: {is: text note, like: generic, noun: 简介|介绍|概况|基本信息, label: Information|描述, ask: _有什么特点|简单介绍一下_|给我讲讲_|介绍下_}
website: {is: text url, like: generic, noun: 网址|官网|网站|主页}
reference: {is: text code, like: generic, noun: 编号|代码|编码, label: ID}
alias: {is: text word, like: generic, noun: 别名|别称|昵称, ask: _又叫什么|_还有什么叫法}
updated: {is: date 2022 2025, like: generic, noun: 更新时间|修改日期, verb: _更新|是_修改的}
views: {is: number 0 90000, like: generic, noun: 浏览量|点击量|热度, counts: 次浏览, high: 热门|火, low: 冷门}
tags: {is: category many, like: generic, noun: 标签|关键词, values: 经典|小众|热卖|限量|怀旧|精选, verb: 被标为|带有_标签}
verified: {is: flag, like: generic, label: 是否认证|已认证, verb: 通过了认证|认证过, high: 已认证, low: 未认证}
in_stock: {is: flag, like: state, noun: 现货, label: 是否有货|在售, verb: 有货|能买到|在售, high: 在售, low: 缺货}
waterproof: {is: flag, noun: 防水功能, label: 防水|是否防水, verb: 防水|支持防水|能防水, high: 防水}
parking: {is: flag, noun: 停车位|车位|停车场, verb: 有车位|能停车|可以停车}
public: {is: flag, label: 是否上市|上市, verb: 上市了|是上市公司, high: 上市, low: 未上市}
retired: {is: flag, like: state, label: 是否退役|已退役, verb: 退役了, high: 退役, low: 现役}
cites: {is: link self many, like: peer, noun: 引用对象|参考来源, verb: 引用了|参考了, by: 被_引用|被_参考, back: 引用者}
needs: {is: link self many, like: peer, noun: 依赖|前置条件, verb: 依赖|需要, by: 被_依赖|支撑, back: 依赖方}
controls: {is: link self many, like: peer, noun: 下级|下属单位, verb: 控制|管辖, by: 受_控制|隶属于, back: 上级|上级单位}
replaces: {is: link self, like: peer, noun: 前身|前任, verb: 取代了|接替了, by: 被_取代|由_接替, back: 继任者|替代者}
contains: {is: link self many, like: peer, noun: 组成部分|子项, verb: 包含|包括, by: 属于|是_的一部分, back: 父项}
causes: {is: link self many, like: peer, noun: 后果|结果, verb: 导致|引起, by: 由_引起|源于, back: 起因|原因}
funds: {is: link self many, like: peer, noun: 资助对象, verb: 资助|赞助, by: 由_资助|受_赞助, back: 赞助方|资助方}
beat: {is: link self many, like: peer, noun: 手下败将, verb: 战胜了|打败了, by: 输给了|被_打败}
acquired: {is: link self, like: peer, noun: 收购对象, verb: 收购了|兼并了, by: 被_收购, back: 收购方}
trains: {is: link self many, like: peer, noun: 徒弟|学生, verb: 指导|教过, by: 师从|由_指导, back: 师傅|导师}
follows: {is: link self many, like: peer, noun: 关注对象, verb: 关注|订阅了, by: 被_关注, back: 粉丝|关注者}
serves: {is: link self many, like: peer, noun: 客户|服务对象, verb: 给_供货|为_服务, by: 由_供货|从_进货, back: 供货方}
nearby: {is: link self many, like: neighbourhood, noun: 周边%|附近%|附近的%|周边的%|周围的%|旁边的%|周边, label: 邻近%, by: 在_附近|在_周边|在_旁边|在_周围|离_不远, ask: _附近有什么%|_周围还有哪些%|_周边都有啥}
similar: {is: link self many, like: neighbourhood, noun: 相似%|类似的%|同类%|相关%|相关的%, label: 推荐%, by: 和_类似|跟_差不多|与_相关, ask: 还有什么%跟_很像}

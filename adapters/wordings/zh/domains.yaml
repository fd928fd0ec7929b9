# Model-written domains, laid out as in en/domains.yaml. `per` is the measure word of a type.
phones:
  phone:
    noun: 手机|机型|智能手机
    per: 款
    names: model model code
    has: price grams color maker launched waterproof rating sales in_stock
    battery: {is: number 2000 6000, unit: 毫安时, noun: 电池容量|电池|电量, ask: _电池多大, high: 耐用}
    screen: {is: number 4.0 7.5, unit: 英寸, like: size, noun: 屏幕尺寸|屏幕, ask: _屏幕多大|_是几寸的, high: 大, low: 小}
    storage: {is: number 32 512, unit: GB, noun: 内存|存储空间|容量, ask: _能存多少东西}
    nfc: {is: flag, noun: NFC|NFC功能, label: 支持NFC, verb: 支持NFC|有NFC|能刷公交卡}
  company: {noun: 公司|厂商|企业, per: 家, names: company, has: headquarters founded chief founder staff revenue public}
staff:
  person:
    noun: 员工|同事|职员|人
    per: 位
    names: person
    has: salary hired age email phone gender birthplace school
    manager: {is: link person dated, like: leader, noun: 上级|领导|上司|经理, label: 直属上级|汇报对象, verb: 向_汇报|归_管|在_手下, by: 管理|带|管着, back: 下属|手下}
    dept: {is: link department adj dated, noun: 部门|所属部门|团队, verb: 在_工作|属于|在_上班|是_的, back: 成员, ask: _在哪上班}
    job: {is: category adj head dated, noun: 职位|岗位|职务, values: 工程师|分析师|设计师|会计|实习生|产品经理|律师, verb: 担任|做|当, ask: _是做什么的|_干什么工作}
    skills: {is: category many, noun: 技能|特长, values: Python|Excel|日语|谈判|摄影|演讲, verb: 会|擅长|懂}
    remote: {is: flag, label: 远程办公|是否远程, verb: 在家办公|可以远程办公, high: 远程}
  department: {noun: 部门|团队, names: department, has: budget city owner founded}
films:
  film:
    noun: 电影|影片|片子
    per: 部
    names: title
    has: duration rating language budget awards summary
    shown: {is: year 1980 2025, noun: 上映年份|上映时间|年份, verb: _上映|是_上映的|是_拍的, high: 新, low: 老}
    director: {is: link person adj, noun: 导演, verb: 是_导演的|由_执导|是_拍的, by: 导演了|执导了|拍过|导过, back: 作品}
    cast: {is: link person many, noun: 主演|演员, label: 演员表, verb: 由_主演|是_演的|有_参演, by: 演过|主演了|出演了|参演了}
    writer: {is: link person, noun: 编剧, verb: 由_编剧|是_写的, by: 写了|编写了}
    genre: {is: category adj head many, like: kind, noun: 类型|题材, values: 喜剧片|动作片|科幻片|爱情片|纪录片|悬疑片|动画片, verb: 属于, ask: _是什么片}
    gross: {is: number 100000 90000000, unit: 元, like: money, noun: 票房|票房收入, verb: 卖了, ask: _卖了多少钱, high: 卖座}
    sequel: {is: link film, noun: 续集|下一部, by: 是_的续集, back: 前作|上一部}
  person: {noun: 影人|艺人|明星, per: 位, names: person, has: born birthplace nationality spouse height school}
music:
  song:
    noun: 歌|歌曲|曲子
    per: 首
    names: title
    has: released duration language awards
    singer: {is: link person adj, noun: 歌手|演唱者|原唱, verb: 是_唱的|由_演唱, by: 唱过|演唱了|唱了}
    composer: {is: link person, noun: 作曲|曲作者, verb: 由_作曲|是_谱的曲, by: 创作了|谱写了}
    album: {is: link album, noun: 专辑|所属专辑, verb: 收录在_里|出自|属于, by: 收录了|包含, back: 曲目}
    style: {is: category adj, like: kind, noun: 曲风|风格|流派, values: 流行|摇滚|民谣|爵士|说唱|古风, verb: 属于}
    plays: {is: number 1000 9000000, noun: 播放量|播放次数, counts: 次播放, verb: 播放了_次, high: 火|热门, low: 冷门}
  person: {noun: 音乐人|艺人, per: 位, names: person, has: age birthplace gender nationality summary}
  album:
    noun: 专辑|唱片
    per: 张
    names: title common
    has: price sales rating
    label: {is: link company dated, noun: 唱片公司|发行方, verb: 由_发行, by: 发行了}
league:
  person:
    noun: 球员|运动员|选手
    per: 名
    names: person
    has: height weight age nationality retired
  stats:
    noun: 赛季数据|统计
    names: record
    player: {is: link person owner, noun: 球员|运动员}
    season: {is: year 2005 2025, noun: 赛季|年份, verb: _参赛|_上场}
    team: {is: link team adj, noun: 球队|俱乐部, verb: 效力于|在_踢球|为_效力, by: 签下了}
    position: {is: category adj head, noun: 位置|场上位置, values: 前锋|中场|后卫|门将|边锋, verb: 踢|担任}
    goals: {is: number 0 40, noun: 进球数|进球, counts: 个进球, verb: 进了_个球|打进_球}
    games: {is: number 1 38, noun: 出场次数|出场数, counts: 次出场, verb: 踢了_场|出场_次}
    cards: {is: number 0 12, noun: 黄牌数|黄牌, counts: 张黄牌, verb: 吃了_张黄牌}
cars:
  car:
    noun: 车|汽车|车型
    per: 款
    names: model code
    has: color maker speed launched sales
    price: {is: number 60000 900000 dated, unit: 元, like: money, noun: 价格|指导价|售价, verb: 卖, ask: _多少钱|_落地要多少, high: 贵, low: 便宜}
    seats: {is: number 2 8, noun: 座位数|座位, counts: 个座位|座, verb: 能坐_个人, ask: _是几座的}
    range: {is: number 200 900, unit: 公里, noun: 续航|续航里程, verb: 能开, ask: _能开多远, high: 能跑}
    fuel: {is: category adj, noun: 能源类型|动力|燃料, values: 纯电|汽油|柴油|混动, verb: 用|烧}
    body: {is: category adj head, like: kind, noun: 车身类型|类别, values: 轿车|SUV|跑车|皮卡|面包车, verb: 属于}
    sunroof: {is: flag, noun: 天窗, verb: 有天窗|带天窗|配了天窗}
  company: {noun: 车企|厂商|公司, per: 家, names: company, has: headquarters founded chief staff}
animals:
  animal:
    noun: 动物|物种
    per: 种
    names: animal
    has: weight speed color summary alias
    group: {is: category adj head, like: kind, noun: 类别|纲|分类, values: 哺乳动物|鸟类|爬行动物|两栖动物, verb: 属于}
    habitat: {is: category many, like: place, noun: 栖息地|生活环境|分布区, values: 森林|草原|湿地|沙漠|高原|海边, verb: 生活在|栖息在|分布在, ask: _住在哪里}
    prey: {is: link animal many, noun: 猎物|食物, verb: 吃|捕食|以_为食, by: 被_吃|被_捕食, back: 天敌}
    life: {is: number 2 80, unit: 年, noun: 寿命|平均寿命, verb: 能活, ask: _能活多久|_能活几年, high: 长寿, low: 短命}
    endangered: {is: flag, label: 是否濒危|濒危, verb: 是濒危物种|受保护, high: 濒危}
    venom: {is: flag, noun: 毒|毒性, label: 有毒, verb: 有毒, high: 有毒, low: 无毒}
geography:
  city:
    noun: 城市|市
    per: 座
    names: city
    has: population summary alias
    area: {is: number 200 20000, unit: 平方公里, like: size, noun: 面积|辖区面积, ask: _有多大, high: 大, low: 小}
    province: {is: category adj, like: place, noun: 省份|所属省|省, values: 江苏|四川|广东|湖北|山东|云南|浙江, verb: 属于|位于|在, by: 下辖|管辖, ask: _在哪个省}
    mayor: {is: link person dated, like: leader, noun: 市长, verb: 由_主政, by: 主政}
    north: {is: link city, noun: 北边的城市|北邻, verb: 在_南边|位于_以南, by: 在_北边|位于_以北, back: 南边的城市}
    near: {is: link city many, noun: 周边城市|邻近城市|附近的城市, label: 周边, by: 在_附近|在_周边|在_旁边, ask: _周边有什么城市|_附近还有哪些地方}
    climate: {is: category, noun: 气候|气候类型, values: 亚热带季风|温带大陆性|高原气候|温带季风}
    metro: {is: flag, noun: 地铁, verb: 有地铁|通了地铁}
  river:
    noun: 河|河流
    per: 条
    names: word
    has: distance
    cities: {is: link city many, noun: 流经城市|沿岸城市, verb: 流经|穿过, by: 在_沿岸}
    into: {is: link river, noun: 干流, verb: 汇入|流入, back: 支流}
courses:
  course:
    noun: 课|课程|科目
    per: 门
    names: course
    has: level starts rating price
    teacher: {is: link person adj dated, noun: 老师|任课教师|讲师, verb: 由_讲授|是_教的|是_上的, by: 教|讲授|开了|上}
    credits: {is: number 1 6, noun: 学分, counts: 个学分|学分}
    size: {is: number 10 300, noun: 选课人数|人数, counts: 个学生|人选, ask: 多少人选了_, high: 热门, low: 冷门}
    needs: {is: link course many, noun: 先修课|前置课程, verb: 需要先学|要求先修, by: 是_的基础, back: 后续课程}
    required: {is: flag, label: 是否必修|必修, verb: 是必修课|必须修, high: 必修, low: 选修}
  person:
    noun: 老师|教师
    per: 位
    names: person
    has: age school email gender
    title: {is: category adj head dated, noun: 职称, values: 教授|副教授|助教|研究员, verb: 被评为}
medicine:
  drug:
    noun: 药|药品|药物
    per: 种
    names: drug
    has: price maker advice period in_stock
    treats: {is: category many, noun: 适应症|主治|功效, values: 感冒|头痛|咳嗽|失眠|高血压|胃炎|过敏, verb: 治|治疗|能缓解|用于, by: 可以吃|该用, ask: _是治什么的|_有什么用}
    effects: {is: category many, noun: 副作用|不良反应, values: 恶心|嗜睡|皮疹|头晕|口干|腹泻, verb: 会引起|会导致}
    dose: {is: number 5 500, unit: 毫克, noun: 剂量|用量, ask: _一次吃多少}
    rx: {is: flag, label: 处方药|是否处方, verb: 需要处方|是处方药, high: 处方, low: 非处方}
    insured: {is: flag, label: 医保|是否医保, verb: 能报销|进了医保|可以走医保}
  company: {noun: 药厂|药企|公司, per: 家, names: company, has: headquarters founded revenue phone}
hospitals:
  hospital:
    noun: 医院|医疗机构
    per: 家
    names: hospital
    has: address phone hours fee rating summary parking city
    near: {is: link hospital many, noun: 周边医院|附近的医院, by: 在_附近|在_周边|在_旁边, ask: _附近还有什么医院|_周边有哪些医院}
    beds: {is: number 50 3000, noun: 床位数|床位, counts: 张床位, high: 大, low: 小}
    grade: {is: category adj, noun: 等级|级别, values: 三甲|三乙|二甲|社区}
  person:
    noun: 医生|大夫|医师
    per: 位
    names: person
    has: age gender school
    works: {is: link hospital adj dated, noun: 医院|工作单位, verb: 在_坐诊|就职于|在_上班, by: 聘请了}
    field: {is: category adj, noun: 科室|专业, values: 内科|外科|儿科|眼科|骨科|皮肤科, verb: 看|擅长}
logistics:
  parcel:
    noun: 包裹|快递|运单|货物
    per: 个
    names: code numbered
    has: weight status
    from: {is: link city, like: place, noun: 发货地|始发地|出发地, verb: 从_发出|来自|是从_寄的, by: 发出了}
    to: {is: link city, like: place, noun: 目的地|收货地, verb: 发往|寄到|送往|要送到}
    courier: {is: link person dated, noun: 快递员|配送员, verb: 由_配送|是_送的, by: 配送|送了|负责}
    sent: {is: date 2024 2025, noun: 发货日期|寄出时间, verb: _发货|是_寄出的, high: 晚, low: 早}
    postage: {is: number 6 300 free, unit: 元, like: money, noun: 运费|邮费, verb: 花了, ask: 寄_花了多少钱, high: 贵, low: 便宜}
    fragile: {is: flag, label: 易碎|是否易碎, verb: 是易碎品|容易碎, high: 易碎}
  person: {noun: 快递员|师傅, per: 位, names: person, has: phone age rating hired}
servers:
  server:
    noun: 服务器|主机|机器
    per: 台
    names: host numbered
    has: owner city maker
    cores: {is: number 2 128, noun: 核数|CPU核数, counts: 个核|核}
    memory: {is: number 4 512, unit: GB, noun: 内存|内存大小, ask: _内存多大}
    os: {is: category adj dated, noun: 操作系统|系统, values: Ubuntu|Debian|Windows|CentOS|麒麟, verb: 运行|装的是|用}
    online: {is: flag, like: state, label: 是否在线|在线, verb: 在线|在运行, high: 在线, low: 离线}
  service:
    noun: 服务|应用
    names: word code
    has: launched status
    host: {is: link server many, noun: 宿主机|部署位置, verb: 部署在|跑在_上|运行在, by: 承载|跑着}
    needs: {is: link service many, noun: 依赖|上游, verb: 依赖|调用, by: 被_依赖|被_调用, back: 下游}
    latency: {is: number 2 900, unit: 毫秒, noun: 延迟|响应时间, high: 慢, low: 快}
games:
  game:
    noun: 游戏|作品
    per: 款
    names: title
    has: price rating released sales awards summary
    studio: {is: link company adj, like: maker, noun: 开发商|工作室|制作方, verb: 是_开发的|由_制作, by: 开发了|做过|制作了}
    platform: {is: category many adj, noun: 平台, values: PC|Switch|安卓|iOS|PS5, verb: 支持|能在_上玩|登陆了}
    genre: {is: category adj, like: kind, noun: 类型|玩法, values: 射击|策略|解谜|角色扮演|赛车|休闲, verb: 属于}
    online: {is: flag, noun: 联机模式|多人模式, verb: 能联机|支持多人, high: 联机, low: 单机}
  company: {noun: 公司|游戏公司, per: 家, names: company, has: headquarters founded founder staff}
property:
  home:
    noun: 房子|房源|公寓|住房
    per: 套
    names: place numbered
    has: area built parking address
    rent: {is: number 800 20000 dated, unit: 元, like: money, noun: 租金|房租|月租, verb: 租|月租, ask: _一个月多少钱|租_要多少钱, high: 贵, low: 便宜}
    rooms: {is: number 1 6, noun: 卧室数|房间数, counts: 间卧室|个房间|室}
    floor: {is: number 1 33, noun: 楼层, verb: 在_楼|在_层, ask: _在几楼, high: 高, low: 低}
    district: {is: category adj, like: place, noun: 区域|地段|城区, values: 朝阳区|海淀区|高新区|老城区|滨江区, verb: 在|位于, ask: _在哪个区}
    facing: {is: category adj, noun: 朝向, values: 朝南|朝北|朝东|南北通透, ask: _朝哪边}
    landlord: {is: link person dated, noun: 房东|业主, verb: 是_的|归_所有, by: 拥有|出租}
    lift: {is: flag, noun: 电梯, verb: 有电梯|带电梯}
    pets: {is: flag, label: 可养宠物, verb: 能养宠物|允许养猫|可以养狗}
  person: {noun: 房东|人, per: 位, names: person, has: phone age birthplace}
shop:
  product:
    noun: 商品|产品|东西
    per: 件
    names: goods model
    has: price stock sales color material origin supplier rating in_stock
    category: {is: category adj, like: kind, noun: 分类|品类|类别, values: 家居|厨具|户外|文具|数码|母婴, verb: 属于|归在}
    shop: {is: link shop many, noun: 销售门店|店铺, verb: 在_有卖|在_出售, by: 卖|出售|销售, ask: 哪里能买到_}
    free: {is: flag, label: 包邮|是否包邮, verb: 包邮|免运费, high: 包邮}
  shop: {noun: 店|门店|商店, per: 家, names: company, has: city address hours phone owner area}
dishes:
  dish:
    noun: 菜|菜品|家常菜
    per: 道
    names: food
    has: duration level rating summary
    ingredients: {is: category many, noun: 食材|原料|配料, values: 大蒜|生姜|辣椒|鸡蛋|花生|香菜|洋葱|白糖, verb: 用到|含有|放了|需要, by: 能做, ask: _是用什么做的}
    cuisine: {is: category adj head, like: kind, noun: 菜系, values: 川菜|粤菜|鲁菜|湘菜|东北菜, verb: 属于, ask: _是哪里的菜}
    calories: {is: number 80 900, unit: 千卡, noun: 热量|卡路里, ask: _热量高不高, high: 容易长胖, low: 清淡}
    spicy: {is: flag, label: 是否辣|辣, verb: 是辣的|带辣味, high: 辣, low: 不辣}
    vegetarian: {is: flag, label: 素食, verb: 是素菜|适合素食者, high: 素, low: 荤}
books:
  book:
    noun: 书|小说|图书
    per: 本
    names: title
    has: price rating language awards summary
    author: {is: link person adj, noun: 作者, verb: 是_写的|由_创作|出自_之手, by: 写了|写过|创作了, back: 作品|著作}
    publisher: {is: link company adj, noun: 出版社|出版方, verb: 由_出版|是_出的, by: 出版了}
    published: {is: year 1950 2025, noun: 出版年份|出版时间, verb: _出版|是_出版的, high: 新, low: 老}
    pages: {is: number 80 1200, like: size, noun: 页数|篇幅, counts: 页, ask: _有多厚, high: 厚|长, low: 薄|短}
  person:
    noun: 作家|人
    per: 位
    names: person
    has: born birthplace nationality spouse alias
    father: {is: link person, noun: 父亲|爸爸, verb: 是_的孩子, by: 生了, back: 孩子|子女}
    teacher: {is: link person, noun: 老师|师父, verb: 师从|跟_学习, by: 教过|指导过, back: 学生|徒弟}
gyms:
  gym:
    noun: 健身房|场馆|运动馆
    per: 家
    names: company place
    has: address phone hours fee period rating summary parking area
    near: {is: link gym many, noun: 周边场馆|附近的场馆, label: 周边, by: 在_附近|在_周边|在_旁边, ask: _周边有什么场馆|_附近还有别的健身房吗，都有哪些}
    classes: {is: category many, noun: 项目|课程, values: 瑜伽|游泳|拳击|普拉提|羽毛球|攀岩, verb: 提供|开设了|可以练}
    price: {is: number 50 900 free, unit: 元, like: money, noun: 月卡价格|月费, ask: _办月卡多少钱, high: 贵, low: 便宜}
    shower: {is: flag, noun: 淋浴|浴室, verb: 能洗澡|有淋浴}
trains:
  train:
    noun: 列车|车次|火车
    per: 趟
    names: code
    has: duration distance speed
    fare: {is: number 20 900 free, unit: 元, like: money, noun: 票价|车票价格, ask: 坐_多少钱|_的票多少钱, high: 贵, low: 便宜}
    from: {is: link city, like: place, noun: 始发站|起点, verb: 从_出发|由_始发}
    to: {is: link city, like: place, noun: 终点站|终点, verb: 开往|到|去}
    stops: {is: link city many, like: place, noun: 经停站|停靠站, verb: 经停|停靠|途经}
    sleeper: {is: flag, noun: 卧铺, verb: 有卧铺|带卧铺}
  city: {noun: 城市, per: 座, names: city, has: population alias}
plants:
  plant:
    noun: 植物|花|花卉
    per: 种
    names: plant
    has: color origin price advice summary alias level
    season: {is: category many, like: time, noun: 花期|开花季节, values: 春季|夏季|秋季|冬季, verb: 在_开花, ask: _什么时候开花}
    height: {is: number 10 300, unit: 厘米, like: size, noun: 株高|高度, verb: 能长到, ask: _能长多高, high: 高, low: 矮}
    hardy: {is: flag, label: 是否耐寒, verb: 耐寒|能过冬, high: 耐寒}
    scent: {is: flag, noun: 香味, verb: 有香味, high: 芳香}

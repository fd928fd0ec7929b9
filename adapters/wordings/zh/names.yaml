# Model-written templates of names and of free text, by style.
last: 王|李|张|刘|陈|杨|黄|赵|周|吴|徐|孙|马|朱|胡|郭|何|林|高|罗|郑|梁|谢|宋|唐|许|韩|冯|邓|曹|欧阳
given: 伟|芳|娜|敏|静|磊|洋|勇|艳|杰|涛|超|霞|平|刚|桂|英|浩|宇|欣|怡|子|涵|思|雨|建|国|晓|文|志|一
glyph: 云|星|海|青|华|天|金|瑞|博|远|恒|泰|新|宏|安|凌|蓝|锦|辰|光|飞|鹏|翠|松|月|风|龙|晨|悦|嘉|永|明|盛|康
thing: 长河|白鹭|春风|晚霞|孤岛|灯塔|流星|远山|江湖|少年|烟火|归途|星辰|迷雾|海棠|麦田|雪原|青鸟|旧梦|黎明|猎鹰|琥珀
name word: <glyph><glyph>|<glyph><glyph><glyph>
name person: <last><given>|<last><given><given>|<last><given><given>
name common: <thing>
name numbered: '{type}{index}|{index}号{type}'
name record: '{type}#{index}'
name code: '{letter}{digits}|{letter}{letter}-{digits}'
name model: <glyph><glyph>{digit}|<glyph><glyph>{letter}{digit}|<thing>(Pro|Max|Air| mini)|<glyph><glyph>{digits}|<thing>
name title: |
  3*<thing>(之歌|传|往事|行动|物语|的秘密|日记)|<thing>(与|的)<thing>
  <thing>|(最后的|没有|第一个|不是|最美的|再见|寻找)<thing>|<thing>{digit}|(三|七|十二)个<thing>|<thing>之(前|后)|谁的<thing>
name company: <glyph><glyph>[科技|集团|实业|电子|公司|股份]
name city: 北京|上海|广州|深圳|成都|杭州|武汉|西安|南京|重庆|天津|苏州|长沙|青岛|厦门|昆明|哈尔滨|郑州|<glyph>(州|阳|城)|<glyph><glyph>(市|县|镇|区)|<glyph>(州|阳|山|江)(市|区|县)|<glyph><glyph>(省|市|区)|<glyph>(东|西|南|北)(区|县|市)|<glyph><glyph>(市|区)|<glyph>(海|宁|平)(市|区)|<glyph><glyph>市
name country: 中国|日本|法国|德国|美国|巴西|印度|英国|韩国|意大利|加拿大|澳大利亚|泰国|西班牙|埃及
name place: <glyph><glyph>(苑|花园|小区|公馆|新城|家园|府)
name team: <name city>(猛虎|飞鹰|雄狮|蓝鲸|火焰|闪电)[队]|<glyph><glyph>队
name school: <glyph><glyph>(大学|学院|中学)|<name city>(理工|师范|科技)大学
name hospital: <glyph><glyph>医院|<name city>第(一|二|三)医院
name department: (销售|市场|财务|法务|客服|研发|设计|运营|物流|人事|采购|质检|行政|数据)(部|部|中心|组)
name course: '[高等|基础|应用|现代](代数|生物学|化学|统计学|素描|伦理学|数据库|经济学|逻辑学|物理)[导论|实验|二]'
name food: (红烧|清蒸|麻辣|糖醋|香煎|蒜蓉|凉拌|干锅|酱爆)(排骨|豆腐|鲈鱼|茄子|牛肉|鸡翅|虾仁|土豆|藕片)
name goods: (折叠|便携|实木|纯棉|不锈钢|玻璃|智能|迷你|竹制)(台灯|水壶|收纳盒|凳子|毛毯|水杯|背包|衣架|闹钟)
name animal: (雪|金丝|黑颈|东北|沙漠|长尾|斑点|红腹|白头)(豹|猴|鹤|虎|狐|雉|鹿|龟|蛙|鹰)
name plant: (紫|白|金边|四季|高山|垂丝|小叶|野)(玉兰|海棠|杜鹃|吊兰|月季|薄荷|石竹|茉莉)
name drug: <glyph><glyph>(片|胶囊|颗粒|口服液|软膏)
name host: (web|db|cache|api)-{digits}|<glyph><glyph>节点
name phone: 0{digit}0-{digits}{digits}{digit}{digit}|13{digits}{digits}{digits}
name email: '{word}@example.com'
name url: www.{word}.example
name address: <name city><glyph><glyph>区<glyph><glyph>(路|大街|大道){digits}号[，近<thing>广场东门]
name hours: '[周一至周五|每天|工作日]{digit}:00-1{digit}:30[，节假日除外|，周末休息，具体以当天公告为准|；冬季提前半小时结束]'
name note: |
  <glyph><glyph>系列的代表，(深受年轻人喜爱|口碑一直不错|历史悠久|曾多次获奖)，(适合初学者|在业内很有名气|值得关注)[，近年来知名度不断提高]。
  以(稳定|细腻|朴实|大胆|独特)的风格著称，最早见于<name city>，后来逐渐(流传到各地|被更多人熟知)。
name advice: (每日{digit}次|使用前请仔细阅读说明|避免阳光直射|置于阴凉干燥处)，(儿童需在成人指导下使用|不可与其他物品混放|如有异常请立即停止)[，每{digit}个月检查一次]。
name terms: (普通|标准|成人)[档]{digits}元[；(学生|会员|老人)(半价|八折|免费)][，节假日另计]|免费[，需提前预约]
name span: '{digit}(小时|天|周) - 1{digit}(小时|天|周)|约{digit}个月[，视情况而定]'

# 200 model-written questions about KdConv's travel graph, by kind. Each has its meaning as SQL over
# the tables of travel.py. This set is only for measuring: do not read it to tune or train a parser.
lookup:
  故宫门票多少钱: SELECT price FROM spot WHERE name = '故宫'
  颐和园在哪儿啊: SELECT address FROM spot WHERE name = '颐和园'
  天坛几点开门？: SELECT opening FROM spot WHERE name = '天坛'
  恭王府的电话给我一下: SELECT phone FROM spot WHERE name = '恭王府'
  圆明园逛下来大概要多久: SELECT hours FROM spot WHERE name = '圆明园'
  南锣鼓巷附近有啥好玩的: SELECT name FROM near WHERE origin = '南锣鼓巷'
  慕田峪长城属于哪个区: SELECT district FROM spot WHERE name = '慕田峪长城'
  介绍一下雍和宫吧: SELECT about FROM spot WHERE name = '雍和宫'
  北京海洋馆 票价: SELECT price FROM spot WHERE name = '北京海洋馆'
  请问中国国家博物馆的开放时间: SELECT opening FROM spot WHERE name = '中国国家博物馆'
  想去观复博物馆，地址发我: SELECT address FROM spot WHERE name = '观复博物馆'
  怎么联系北京欢乐谷: SELECT phone FROM spot WHERE name = '北京欢乐谷'
  进景山公园得花多少钱呀: SELECT price FROM spot WHERE name = '景山公园'
  北海公园晚上几点关门: SELECT opening FROM spot WHERE name = '北海公园'
  八达岭长城要玩几个小时: SELECT hours FROM spot WHERE name = '八达岭长城'
  逛完798艺术区还能顺便去哪些周边景点: SELECT name FROM near WHERE origin = '798艺术区'
  卢沟桥在北京哪个区？: SELECT district FROM spot WHERE name = '卢沟桥'
  古北水镇是个什么样的地方: SELECT about FROM spot WHERE name = '古北水镇'
  首都博物馆具体位置: SELECT address FROM spot WHERE name = '首都博物馆'
  北京动物园咨询电话是多少: SELECT phone FROM spot WHERE name = '北京动物园'
  龙庆峡一张票多少: SELECT price FROM spot WHERE name = '龙庆峡'
  带孩子去中国科学技术馆，留多长时间合适: SELECT hours FROM spot WHERE name = '中国科学技术馆'
  清华大学旁边还有什么景点: SELECT name FROM near WHERE origin = '清华大学'
  今日美术馆营业时间: SELECT opening FROM spot WHERE name = '今日美术馆'
  大观园的地址是？: SELECT address FROM spot WHERE name = '大观园'
  你好，我想问下世界公园的票价: SELECT price FROM spot WHERE name = '世界公园'
  什刹海周边景点推荐: SELECT name FROM near WHERE origin = '什刹海'
  石花洞的简介: SELECT about FROM spot WHERE name = '石花洞'
  戒台寺游玩时长: SELECT hours FROM spot WHERE name = '戒台寺'
  国家大剧院什么时候能进去参观: SELECT opening FROM spot WHERE name = '国家大剧院'
  明十三陵电话号码: SELECT phone FROM spot WHERE name = '明十三陵'
  潘家园是哪个区的: SELECT district FROM spot WHERE name = '潘家园'
reverse:
  石景山区有哪些景点: SELECT name FROM spot WHERE district = '石景山区'
  通州有什么好玩的地方: SELECT name FROM spot WHERE district = '通州区'
  我住大兴区，区里有啥景点可以逛: SELECT name FROM spot WHERE district = '大兴区'
  平谷的景点都列一下: SELECT name FROM spot WHERE district = '平谷区'
  哪些地方在延庆区？: SELECT name FROM spot WHERE district = '延庆区'
  顺义区 景点: SELECT name FROM spot WHERE district = '顺义区'
  周末想去怀柔，那边都有哪些景点: SELECT name FROM spot WHERE district = '怀柔区'
  哪些景点的周边景点里有雍和宫: SELECT origin FROM near WHERE name = '雍和宫'
  北京动物园是哪些景点的周边景点: SELECT origin FROM near WHERE name = '北京动物园'
  哪些地方把卢沟桥列为周边景点: SELECT origin FROM near WHERE name = '卢沟桥'
  哪些景点附近有北海公园: SELECT origin FROM near WHERE name = '北海公园'
  010-58760600是哪个景点的电话: SELECT name FROM spot WHERE phone = '010-58760600'
  电话是010-69143788的是哪儿: SELECT name FROM spot WHERE phone = '010-69143788'
  门票正好15元的景点有哪些: SELECT name FROM spot WHERE price = 15
  哪个景点票价是520元: SELECT name FROM spot WHERE price = 520
  建议玩12小时的是哪些景点: SELECT name FROM spot WHERE hours = 12
two_hops:
  故宫周边景点的门票都是多少钱: SELECT price FROM near WHERE origin = '故宫'
  天坛附近的景点分别在哪些区: SELECT district FROM near WHERE origin = '天坛'
  北京动物园周边那些景点的电话: SELECT phone FROM near WHERE origin = '北京动物园'
  恭王府旁边的景点地址是什么: SELECT address FROM near WHERE origin = '恭王府'
  北京海洋馆附近的景点一般要玩多久: SELECT hours FROM near WHERE origin = '北京海洋馆'
  南锣鼓巷周围景点的开放时间: SELECT opening FROM near WHERE origin = '南锣鼓巷'
  首都博物馆的周边景点属于什么区: SELECT district FROM near WHERE origin = '首都博物馆'
  八达岭长城周边景点的周边景点有哪些: SELECT name FROM near WHERE origin IN (SELECT name FROM near WHERE origin = '八达岭长城')
  卢沟桥所在的区都有哪些景点: SELECT name FROM spot WHERE district = (SELECT district FROM spot WHERE name = '卢沟桥')
  石林峡那个区一共有哪些景点啊: SELECT name FROM spot WHERE district = (SELECT district FROM spot WHERE name = '石林峡')
  石景山区的景点周边都有哪些景点: SELECT name FROM near WHERE origin IN (SELECT name FROM spot WHERE district = '石景山区')
  电话为010-58760600的景点在哪个区: SELECT district FROM spot WHERE phone = '010-58760600'
  中国科学技术馆附近的景点怎么联系: SELECT phone FROM near WHERE origin = '中国科学技术馆'
  前门大街周边的景点票价多少: SELECT price FROM near WHERE origin = '前门大街'
filter:
  门票超过200元的景点有哪些: SELECT name FROM spot WHERE price > 200
  海淀区有哪些免费的景点: SELECT name FROM spot WHERE district = '海淀区' AND price = 0
  朝阳区门票100块以上的地方: SELECT name FROM spot WHERE district = '朝阳区' AND price >= 100
  丰台区票价低于30元的景点: SELECT name FROM spot WHERE district = '丰台区' AND price < 30
  怀柔有没有不超过20块的景点，都是哪些: SELECT name FROM spot WHERE district = '怀柔区' AND price <= 20
  哪些景点要玩10个小时以上: SELECT name FROM spot WHERE hours >= 10
  票价在120到160元之间的景点: SELECT name FROM spot WHERE price BETWEEN 120 AND 160
  西城区一个小时以内能逛完的景点: SELECT name FROM spot WHERE district = '西城区' AND hours <= 1
  昌平区门票高于50元而且游玩时长超过2小时的景点: SELECT name FROM spot WHERE district = '昌平区' AND price > 50 AND hours > 2
  不要门票又能玩4小时以上的地方有哪些: SELECT name FROM spot WHERE price = 0 AND hours >= 4
  天安门广场附近哪些景点免费: SELECT name FROM near WHERE origin = '天安门广场' AND price = 0
  故宫周边在东城区的景点: SELECT name FROM near WHERE origin = '故宫' AND district = '东城区'
  预算只有10块，房山区能去哪些景点: SELECT name FROM spot WHERE district = '房山区' AND price <= 10
  延庆区全天开放的景点: SELECT name FROM spot WHERE district = '延庆区' AND opening = '全天开放'
  门头沟区哪些景点留了电话: SELECT name FROM spot WHERE district = '门头沟区' AND phone IS NOT NULL
  票价大于一百五十元的景点: SELECT name FROM spot WHERE price > 150
  恭王府附近门票不到20元的景点有啥: SELECT name FROM near WHERE origin = '恭王府' AND price < 20
  密云 门票50元以上 景点: SELECT name FROM spot WHERE district = '密云区' AND price >= 50
or:
  通州区或者大兴区的景点有哪些: SELECT name FROM spot WHERE district IN ('通州区', '大兴区')
  平谷或顺义有哪些免费景点: SELECT name FROM spot WHERE district IN ('平谷区', '顺义区') AND price = 0
  门票超过300元或者游玩时长超过10小时的景点: SELECT name FROM spot WHERE price > 300 OR hours > 10
  票价是2元或3元的景点: SELECT name FROM spot WHERE price IN (2, 3)
  东城区或西城区门票超过100块的景点: SELECT name FROM spot WHERE district IN ('东城区', '西城区') AND price > 100
  颐和园或者天坛附近有什么景点: SELECT name FROM near WHERE origin IN ('颐和园', '天坛')
  要么在石景山区，要么票价高于250元，这样的景点有哪些: SELECT name FROM spot WHERE district = '石景山区' OR price > 250
  丰台区门票低于10元或高于80元的景点: SELECT name FROM spot WHERE district = '丰台区' AND (price < 10 OR price > 80)
not:
  故宫附近不在东城区的景点有哪些: SELECT name FROM near WHERE origin = '故宫' AND district != '东城区'
  石景山区哪些景点没有电话: SELECT name FROM spot WHERE district = '石景山区' AND phone IS NULL
  天坛周边不免费的景点: SELECT name FROM near WHERE origin = '天坛' AND price != 0
  南锣鼓巷附近除了故宫还有什么景点: SELECT name FROM near WHERE origin = '南锣鼓巷' AND name != '故宫'
  门票400元以上又不在朝阳区的景点: SELECT name FROM spot WHERE price >= 400 AND district != '朝阳区'
  通州区没写开放时间的景点是哪些: SELECT name FROM spot WHERE district = '通州区' AND opening IS NULL
  大兴区名字里不带“公园”的景点: SELECT name FROM spot WHERE district = '大兴区' AND name NOT LIKE '%公园%'
  北京动物园周边的景点，不要西城区的: SELECT name FROM near WHERE origin = '北京动物园' AND district != '西城区'
contains:
  名字里带“长城”的景点有哪些: SELECT name FROM spot WHERE name LIKE '%长城%'
  名称包含胡同的景点: SELECT name FROM spot WHERE name LIKE '%胡同%'
  海淀区名字里有“大学”的景点: SELECT name FROM spot WHERE district = '海淀区' AND name LIKE '%大学%'
  朝阳区有哪些博物馆: SELECT name FROM spot WHERE district = '朝阳区' AND name LIKE '%博物馆%'
  地址里有“酒仙桥”的景点: SELECT name FROM spot WHERE address LIKE '%酒仙桥%'
  简介里提到慈禧的景点有哪些: SELECT name FROM spot WHERE about LIKE '%慈禧%'
  哪些景点的名字以“故居”结尾: SELECT name FROM spot WHERE name LIKE '%故居'
  开放时间里写着“周一闭馆”的景点: SELECT name FROM spot WHERE opening LIKE '%周一闭馆%'
count:
  一共收录了多少个景点: SELECT count(*) FROM spot
  海淀区有多少个景点: SELECT count(*) FROM spot WHERE district = '海淀区'
  密云一共几个景点啊: SELECT count(*) FROM spot WHERE district = '密云区'
  免费的景点有多少: SELECT count(*) FROM spot WHERE price = 0
  门票超过100元的景点有几个: SELECT count(*) FROM spot WHERE price > 100
  天坛周边有几个景点: SELECT count(*) FROM near WHERE origin = '天坛'
  东城区不要钱的景点有多少个: SELECT count(*) FROM spot WHERE district = '东城区' AND price = 0
  有多少景点的周边景点包括故宫: SELECT count(*) FROM near WHERE name = '故宫'
  名字带“寺”的景点有多少个: SELECT count(*) FROM spot WHERE name LIKE '%寺%'
  房山区景点数量: SELECT count(*) FROM spot WHERE district = '房山区'
  要玩3小时以上的景点总共多少个: SELECT count(*) FROM spot WHERE hours >= 3
  昌平区票价低于40块的有几处: SELECT count(*) FROM spot WHERE district = '昌平区' AND price < 40
  总共有几个区县: SELECT count(DISTINCT district) FROM spot
  怀柔区和延庆区加起来有多少景点: SELECT count(*) FROM spot WHERE district IN ('怀柔区', '延庆区')
  西城区有电话的景点有多少: SELECT count(*) FROM spot WHERE district = '西城区' AND phone IS NOT NULL
  数一下门票是20元的景点: SELECT count(*) FROM spot WHERE price = 20
aggregate:
  海淀区景点的平均票价是多少: SELECT avg(price) FROM spot WHERE district = '海淀区'
  故宫和天坛的门票加起来多少钱: SELECT sum(price) FROM spot WHERE name IN ('故宫', '天坛')
  把恭王府周边的景点都玩一遍，门票总共要多少: SELECT sum(price) FROM near WHERE origin = '恭王府'
  朝阳区的景点门票最高要多少钱: SELECT max(price) FROM spot WHERE district = '朝阳区'
  所有景点平均要玩几个小时: SELECT avg(hours) FROM spot
  颐和园和圆明园一共得逛多久: SELECT sum(hours) FROM spot WHERE name IN ('颐和园', '圆明园')
  怀柔的景点门票平均多少块: SELECT avg(price) FROM spot WHERE district = '怀柔区'
  丰台区景点的最短游玩时长是多少: SELECT min(hours) FROM spot WHERE district = '丰台区'
  石景山区所有景点的票价总和: SELECT sum(price) FROM spot WHERE district = '石景山区'
  景点的最高票价是多少: SELECT max(price) FROM spot
  北京海洋馆附近的景点平均门票多少: SELECT avg(price) FROM near WHERE origin = '北京海洋馆'
  免费景点平均能玩多长时间: SELECT avg(hours) FROM spot WHERE price = 0
  北京动物园周边景点全逛完总共要几小时: SELECT sum(hours) FROM near WHERE origin = '北京动物园'
  游玩时长超过5小时的景点，票价最高是多少元: SELECT max(price) FROM spot WHERE hours > 5
  密云区的景点最长要玩多少小时: SELECT max(hours) FROM spot WHERE district = '密云区'
  故宫附近的景点票价最低是多少: SELECT min(price) FROM near WHERE origin = '故宫'
grouping:
  每个区各有多少个景点: SELECT district, count(*) FROM spot WHERE district IS NOT NULL GROUP BY district
  哪个区的景点最多: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district ORDER BY count(*) DESC LIMIT 1
  景点最少的是哪个区: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district ORDER BY count(*) LIMIT 1
  各区景点的平均票价: SELECT district, avg(price) FROM spot WHERE district IS NOT NULL GROUP BY district
  哪个区的门票平均最贵: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district ORDER BY avg(price) DESC LIMIT 1
  景点超过100个的区有哪些: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district HAVING count(*) > 100
  免费景点最多的区是哪个: SELECT district FROM spot WHERE district IS NOT NULL AND price = 0 GROUP BY district ORDER BY count(*) DESC LIMIT 1
  按区统计一下最高票价: SELECT district, max(price) FROM spot WHERE district IS NOT NULL GROUP BY district
  景点数量排前三的区: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district ORDER BY count(*) DESC LIMIT 3
  哪些区的景点不到30个: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district HAVING count(*) < 30
  每个区的景点平均要玩多久: SELECT district, avg(hours) FROM spot WHERE district IS NOT NULL GROUP BY district
  哪个景点被列为周边景点的次数最多: SELECT name FROM near GROUP BY name ORDER BY count(*) DESC LIMIT 1
ranking:
  门票最贵的景点是哪个: SELECT name FROM spot ORDER BY price DESC LIMIT 1
  第二贵的景点是哪里: SELECT name FROM spot ORDER BY price DESC LIMIT 1 OFFSET 1
  票价最高的三个景点: SELECT name FROM spot ORDER BY price DESC LIMIT 3
  海淀区最贵的景点: SELECT name FROM spot WHERE district = '海淀区' ORDER BY price DESC LIMIT 1
  哪个景点玩的时间最长: SELECT name FROM spot ORDER BY hours DESC LIMIT 1
  平谷哪儿门票最贵: SELECT name FROM spot WHERE district = '平谷区' ORDER BY price DESC LIMIT 1
  顺义区票价前两名的景点: SELECT name FROM spot WHERE district = '顺义区' ORDER BY price DESC LIMIT 2
  天坛附近最贵的是哪个景点: SELECT name FROM near WHERE origin = '天坛' ORDER BY price DESC LIMIT 1
  票价排第三的景点叫什么: SELECT name FROM spot ORDER BY price DESC LIMIT 1 OFFSET 2
  密云区最耗时间的景点是哪个: SELECT name FROM spot WHERE district = '密云区' ORDER BY hours DESC LIMIT 1
  昌平区门票第二高的景点: SELECT name FROM spot WHERE district = '昌平区' ORDER BY price DESC LIMIT 1 OFFSET 1
  门票top10的景点: SELECT name FROM spot ORDER BY price DESC LIMIT 10
  游玩时长最长的5个景点是哪些: SELECT name FROM spot ORDER BY hours DESC LIMIT 5
  门票200元以上的景点里最便宜的是哪些: SELECT name FROM spot WHERE price = (SELECT min(price) FROM spot WHERE price >= 200)
  西城区最贵的景点在什么地址: SELECT address FROM spot WHERE district = '西城区' ORDER BY price DESC LIMIT 1
  颐和园周边哪个景点逛起来最久: SELECT name FROM near WHERE origin = '颐和园' ORDER BY hours DESC LIMIT 1
comparison:
  故宫和颐和园哪个门票贵: SELECT name FROM spot WHERE name IN ('故宫', '颐和园') ORDER BY price DESC LIMIT 1
  八达岭长城跟慕田峪长城哪个便宜点: SELECT name FROM spot WHERE name IN ('八达岭长城', '慕田峪长城') ORDER BY price LIMIT 1
  天坛和圆明园，哪个要逛更久: SELECT name FROM spot WHERE name IN ('天坛', '圆明园') ORDER BY hours DESC LIMIT 1
  比北京欢乐谷还贵的景点有哪些: SELECT name FROM spot WHERE price > (SELECT price FROM spot WHERE name = '北京欢乐谷')
  哪些景点游玩时间比颐和园长: SELECT name FROM spot WHERE hours > (SELECT hours FROM spot WHERE name = '颐和园')
  丰台区比卢沟桥便宜的景点: SELECT name FROM spot WHERE district = '丰台区' AND price < (SELECT price FROM spot WHERE name = '卢沟桥')
  恭王府、北海公园、景山公园里哪个票价最低: SELECT name FROM spot WHERE name IN ('恭王府', '北海公园', '景山公园') ORDER BY price LIMIT 1
  时间紧，首都博物馆和今日美术馆哪个花的时间少: SELECT name FROM spot WHERE name IN ('首都博物馆', '今日美术馆') ORDER BY hours LIMIT 1
  朝阳区和海淀区哪个景点多: SELECT district FROM spot WHERE district IN ('朝阳区', '海淀区') GROUP BY district ORDER BY count(*) DESC LIMIT 1
  门票比北京海洋馆高的景点有几个: SELECT count(*) FROM spot WHERE price > (SELECT price FROM spot WHERE name = '北京海洋馆')
columns:
  颐和园的地址和电话: SELECT address, phone FROM spot WHERE name = '颐和园'
  恭王府门票多少钱，几点开门？: SELECT price, opening FROM spot WHERE name = '恭王府'
  北京海洋馆在哪，票多少钱: SELECT address, price FROM spot WHERE name = '北京海洋馆'
  龙庆峡的票价和游玩时长: SELECT price, hours FROM spot WHERE name = '龙庆峡'
  给我天坛的地址、电话和开放时间: SELECT address, phone, opening FROM spot WHERE name = '天坛'
  列出故宫周边景点的名字和票价: SELECT name, price FROM near WHERE origin = '故宫'
  门票超过250元的景点名称及票价: SELECT name, price FROM spot WHERE price > 250
  最贵的景点叫什么，多少钱: SELECT name, price FROM spot ORDER BY price DESC LIMIT 1
  石景山区各景点的名称和地址: SELECT name, address FROM spot WHERE district = '石景山区'
  世界公园在哪个区，要玩多久: SELECT district, hours FROM spot WHERE name = '世界公园'
  房山区景点的最高票价和平均票价: SELECT max(price), avg(price) FROM spot WHERE district = '房山区'
  中国国家博物馆 电话 开放时间: SELECT phone, opening FROM spot WHERE name = '中国国家博物馆'
yes_no:
  颐和园在海淀区吗: SELECT district = '海淀区' FROM spot WHERE name = '颐和园'
  恭王府是不是在东城区: SELECT district = '东城区' FROM spot WHERE name = '恭王府'
  首都博物馆是免费的吗: SELECT price = 0 FROM spot WHERE name = '首都博物馆'
  故宫比天坛贵吗: SELECT price > (SELECT price FROM spot WHERE name = '天坛') FROM spot WHERE name = '故宫'
  北京海洋馆门票超过200元吗: SELECT price > 200 FROM spot WHERE name = '北京海洋馆'
  南锣鼓巷的周边景点里有故宫吗: SELECT count(*) > 0 FROM near WHERE origin = '南锣鼓巷' AND name = '故宫'
  八达岭长城附近有颐和园吗: SELECT count(*) > 0 FROM near WHERE origin = '八达岭长城' AND name = '颐和园'
  慕田峪长城是怀柔的吧？: SELECT district = '怀柔区' FROM spot WHERE name = '慕田峪长城'
  圆明园两个小时以内逛得完吗: SELECT hours <= 2 FROM spot WHERE name = '圆明园'
  景山公园的门票是2块钱吗: SELECT price = 2 FROM spot WHERE name = '景山公园'
  石景山区有票价超过100元的景点吗: SELECT count(*) > 0 FROM spot WHERE district = '石景山区' AND price > 100
  世界公园是不是比大观园便宜: SELECT price < (SELECT price FROM spot WHERE name = '大观园') FROM spot WHERE name = '世界公园'
  北海公园的游玩时间比景山公园长吗: SELECT hours > (SELECT hours FROM spot WHERE name = '景山公园') FROM spot WHERE name = '北海公园'
  798艺术区属于西城区吗: SELECT district = '西城区' FROM spot WHERE name = '798艺术区'

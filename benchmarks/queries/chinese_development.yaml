# 60 model-written questions about KdConv's travel graph, by kind, for reading errors and tuning.
# Each has its meaning as SQL over the tables of travel.py. Train nothing on them.
lookup:
  去一趟八大处公园门票得多少: SELECT price FROM spot WHERE name = '八大处公园'
  北京汽车博物馆怎么走，在什么地方: SELECT address FROM spot WHERE name = '北京汽车博物馆'
  陶然亭公园开到几点: SELECT opening FROM spot WHERE name = '陶然亭公园'
  有定陵的联系方式吗，发我下: SELECT phone FROM spot WHERE name = '定陵'
  朝阳公园一般玩多长时间: SELECT hours FROM spot WHERE name = '朝阳公园'
  烟袋斜街周围还有哪里值得去: SELECT name FROM near WHERE origin = '烟袋斜街'
  法源寺归哪个区管: SELECT district FROM spot WHERE name = '法源寺'
  给我讲讲孔庙: SELECT about FROM spot WHERE name = '孔庙'
  紫竹院公园开放时间是啥: SELECT opening FROM spot WHERE name = '紫竹院公园'
reverse:
  门头沟都有啥景点: SELECT name FROM spot WHERE district = '门头沟区'
  位于丰台区的景点: SELECT name FROM spot WHERE district = '丰台区'
  谁的周边景点包含龙庆峡: SELECT origin FROM near WHERE name = '龙庆峡'
  010-67358114这个号码是哪家的: SELECT name FROM spot WHERE phone = '010-67358114'
  什么地方门票卖45块: SELECT name FROM spot WHERE price = 45
two_hops:
  什刹海附近景点的票价: SELECT price FROM near WHERE origin = '什刹海'
  北京汽车博物馆周边的景点都在啥地址: SELECT address FROM near WHERE origin = '北京汽车博物馆'
  国家大剧院周围的景点位于哪几个区: SELECT district FROM near WHERE origin = '国家大剧院'
  宋庄艺术区所在区的全部景点: SELECT name FROM spot WHERE district = (SELECT district FROM spot WHERE name = '宋庄艺术区')
filter:
  顺义区票价高于100的景点: SELECT name FROM spot WHERE district = '顺义区' AND price > 100
  昌平不收门票的地方有哪些: SELECT name FROM spot WHERE district = '昌平区' AND price = 0
  想找延庆区30到50块的景点: SELECT name FROM spot WHERE district = '延庆区' AND price BETWEEN 30 AND 50
  至少能玩六小时的景点: SELECT name FROM spot WHERE hours >= 6
  王府井周边票价少于30元的有哪些: SELECT name FROM near WHERE origin = '王府井' AND price < 30
or:
  在石景山或者平谷的景点: SELECT name FROM spot WHERE district IN ('石景山区', '平谷区')
  票价高于400元或游玩时长多于15小时的有哪些: SELECT name FROM spot WHERE price > 400 OR hours > 15
  门票卖70或者90的景点: SELECT name FROM spot WHERE price IN (70, 90)
not:
  平谷区查不到电话的景点: SELECT name FROM spot WHERE district = '平谷区' AND phone IS NULL
  什刹海周边不属于西城区的景点: SELECT name FROM near WHERE origin = '什刹海' AND district != '西城区'
  北海公园旁边有哪些景点，恭王府就不用说了: SELECT name FROM near WHERE origin = '北海公园' AND name != '恭王府'
contains:
  名字含有“水库”的景点: SELECT name FROM spot WHERE name LIKE '%水库%'
  东城区都有什么胡同: SELECT name FROM spot WHERE district = '东城区' AND name LIKE '%胡同%'
  地址包含十渡镇的景点: SELECT name FROM spot WHERE address LIKE '%十渡镇%'
count:
  朝阳区的景点有几个: SELECT count(*) FROM spot WHERE district = '朝阳区'
  票价不低于80元的景点共有多少: SELECT count(*) FROM spot WHERE price >= 80
  门头沟免费景点的个数: SELECT count(*) FROM spot WHERE district = '门头沟区' AND price = 0
  定陵附近有多少个景点: SELECT count(*) FROM near WHERE origin = '定陵'
  多少个景点名字里有“公园”: SELECT count(*) FROM spot WHERE name LIKE '%公园%'
aggregate:
  延庆区门票均价: SELECT avg(price) FROM spot WHERE district = '延庆区'
  大观园加上世界公园，票钱一共多少: SELECT sum(price) FROM spot WHERE name IN ('大观园', '世界公园')
  大兴区景点票价的最大值: SELECT max(price) FROM spot WHERE district = '大兴区'
  通州的景点全部玩完合计多少小时: SELECT sum(hours) FROM spot WHERE district = '通州区'
  昌平区的景点最少要玩多长时间: SELECT min(hours) FROM spot WHERE district = '昌平区'
grouping:
  分区列出免费景点的数量: SELECT district, count(*) FROM spot WHERE district IS NOT NULL AND price = 0 GROUP BY district
  平均票价最低的区: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district ORDER BY avg(price) LIMIT 1
  有至少70个景点的区县: SELECT district FROM spot WHERE district IS NOT NULL GROUP BY district HAVING count(*) >= 70
  各个区的门票总额分别是多少: SELECT district, sum(price) FROM spot WHERE district IS NOT NULL GROUP BY district
ranking:
  房山区哪个景点票最贵: SELECT name FROM spot WHERE district = '房山区' ORDER BY price DESC LIMIT 1
  最贵的四个地方是哪些: SELECT name FROM spot ORDER BY price DESC LIMIT 4
  海淀票价排名第二的景点: SELECT name FROM spot WHERE district = '海淀区' ORDER BY price DESC LIMIT 1 OFFSET 1
  东城区需要玩最久的景点: SELECT name FROM spot WHERE district = '东城区' ORDER BY hours DESC LIMIT 1
comparison:
  定陵和明昭陵谁的票更便宜: SELECT name FROM spot WHERE name IN ('定陵', '明昭陵') ORDER BY price LIMIT 1
  票价高过水立方嬉水乐园的景点: SELECT name FROM spot WHERE price > (SELECT price FROM spot WHERE name = '水立方嬉水乐园')
  石林峡与石花洞相比哪个更费时间: SELECT name FROM spot WHERE name IN ('石林峡', '石花洞') ORDER BY hours DESC LIMIT 1
columns:
  戒台寺的电话跟票价都告诉我: SELECT phone, price FROM spot WHERE name = '戒台寺'
  中国地质博物馆几点开，地址在哪: SELECT opening, address FROM spot WHERE name = '中国地质博物馆'
  什刹海周边各个景点的名字和所在区: SELECT name, district FROM near WHERE origin = '什刹海'
yes_no:
  卢沟桥是在丰台区吗: SELECT district = '丰台区' FROM spot WHERE name = '卢沟桥'
  大观园免费不: SELECT price = 0 FROM spot WHERE name = '大观园'
  龙庆峡的票比八大处公园贵吗: SELECT price > (SELECT price FROM spot WHERE name = '八大处公园') FROM spot WHERE name = '龙庆峡'
  定陵的票价是否低于30元: SELECT price < 30 FROM spot WHERE name = '定陵'

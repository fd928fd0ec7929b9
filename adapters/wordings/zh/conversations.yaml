# Model-written templates of Chinese follow-ups and small talk, with the keys of en/conversations.yaml.
lead: (那|那|那么|好的，|好，那|嗯，|谢谢，|还有，|明白了，那)
those: 这些|那些|{things}它们|{people}他们|这些{type}|这几{per}|上面这些|刚才那些
of those: 其中|其中|<those>(中|里|里面|当中)|这里面|里面
narrow: |
  6*<of those>[，](哪些|哪几{per}|哪{per}|{people}谁){pred}
  3*<of those>{pred.ing}的(有哪些|是哪些|呢)|哪些{pred}|<of those>有{pred.ing}的吗
restrict: (只要|只看|只留下|筛选出|我只要|只显示)[<of those>]{pred.ing}的|要{pred.ing}的
narrow count: <of those>有(多少|几){per}{pred}|<of those>{pred.ing}的有(多少|几{per})|有几{per}{pred}
count those: '[一共|总共|共][有](多少|几{per}|多少{per}|几个|几种|多少种)|<those>[一共]有(多少|几{per})|(数量|总数)(呢|是多少)|数一下'
list those: '[都|分别]是(哪些|哪几{per}|{things}什么|{people}谁)|(列出来|列一下|都有哪些|具体是哪些|哪些|叫什么[名字])|把<those>列出来'
attribute of those: |
  4*<those>的{noun}[分别]<is what>
  2*{noun}(分别|各)<is what>|<those>的{noun}呢|{ask:<those>[分别]}|<those>[都|分别]{verb:<who>}
also column: (再|也|顺便)(加上|带上|列出|显示){noun}|把{noun}也(列出来|加上|显示出来)|加上{noun}
top of those: |
  4*[<of those>]<most>的(呢|是哪{per}|是哪个|那{per}呢|{people}是谁)
  3*[<of those>](哪{per}|哪个|{people}谁){best}
top few of those: '[<of those>]<most>的[前]{n}{per}[呢|是哪些]'
nth of those: '[<of those>]<nth rank>的(呢|是哪{per})'
sort those: '[把<those>]{how}(排序|排一下|排个序|排列)'
aggregate of those: <those>的{function}{noun}(是多少|呢)|{function}{noun}(是多少|呢)
other aggregate: '{function}[的](呢|是多少)'
group those: (按|分){noun}(统计一下|分一下|数一下)|每个{noun}(各|分别)有(多少|几{per})
swap: |
  6*[那|那|那么]{what}呢
  (换成|改成|再看看|再查一下|那换){what}[呢]|{what}|{what}(怎么样|的呢)|如果是{what}呢
swap bare: '[那]{what}呢|[那]{what}的呢|{what}'
swap predicate: '[那]{pred.ing}的呢'
wrong: 不对|不对|不是|不|错了|抱歉|不好意思|说错了|不是这个
correct: |
  4*[<wrong>，]我(说|问|指|要|想问)的是{what}
  2*<wrong>，[是|应该是]{what}|我是(说|问){what}
correct name: '[<wrong>，](不是{old}，是{what}|是{what}，不是{old})'
correct question: <wrong>，我(是问|问的是|想问){what}|(不对|错了)，{what}
the noun: '{noun}'
item: '{nth}(个|{per})|{nth}{per}{type}|其中{nth}个'
item alone: '{x}[是哪个|是什么|呢]|就{x}'
place 1: 第一|第一|第1
place last: 最后一
greeting: (你好|您好|嗨|哈喽|你好啊|早上好|下午好|晚上好|早|在吗|有人吗|你好，在吗|你好呀|喂)
thanks: '[好的，|好，|明白了，|太好了，](谢谢|多谢|谢谢你|非常感谢|感谢|谢啦|辛苦了)|(好的|明白了|知道了|不错|太好了|了解|收到|好)'
farewell: '[好的，|谢谢，](再见|拜拜|回头见|晚安|下次再聊|没有别的问题了|就这些|先这样)'
help: |
  3*你(能|会|可以)(做|干|回答|帮我做)(什么|些什么|啥|哪些问题)
  2*我(能|可以)问[你](什么|些什么|哪些问题)|(帮助|怎么用|你是谁|你知道些什么|你有什么功能|举几个例子|这个怎么用)
complaint: (不对|错了|答错了|不是这个|这不对|不对吧|你理解错了|我不是问这个|不是这个意思|答非所问|回答错误)

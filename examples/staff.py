"""Tell the bot the right answer, as staff would: python staff.py QUESTION ANSWER..."""

import sys

from pliant import Bot

with Bot() as bot:
    dialogue = bot.start()
    print(dialogue.say(sys.argv[1]).text)
    dialogue.feedback(source="agent", answers=sys.argv[2:])  # "agent" means staff

"""The English word forms that the rules of inflection.py would get wrong, by ending."""

_PAIRS = {
    "plural": """
        person:people child:children have:has do:does go:goes staff:staff species:species
        series:series aircraft:aircraft man:men woman:women shelf:shelves hero:heroes
        volcano:volcanoes fish:fish crew:crew cast:cast personnel:personnel equipment:equipment
        furniture:furniture half:halves spacecraft:spacecraft software:software cargo:cargoes
        livestock:livestock alumnus:alumni bus:buses lens:lenses diagnosis:diagnoses music:music
        food:foods stomach:stomachs
    """,
    "ed": """
        have:had make:made write:wrote sing:sang win:won lose:lost build:built run:ran lead:led
        sell:sold buy:bought teach:taught take:took come:came go:went get:got give:gave hold:held
        pay:paid fly:flew drive:drove eat:ate grow:grew begin:began leave:left send:sent
        speak:spoke draw:drew cost:cost put:put set:set hit:hit beat:beat find:found keep:kept
        spend:spent sit:sat ride:rode shoot:shot see:saw oversee:oversaw do:did bring:brought
        feed:fed lie:lay stand:stood fall:fell read:read sleep:slept fight:fought steal:stole
        catch:caught throw:threw wear:wore rise:rose fit:fit control:controlled admit:admitted
        enrol:enrolled become:became breed:bred lend:lent hang:hung
    """,
    "ing": """
        see:seeing oversee:overseeing lie:lying die:dying begin:beginning control:controlling
        permit:permitting enrol:enrolling
    """,
    "er": """
        good:better bad:worse far:farther well:better narrow:narrower shallow:shallower
        quiet:quieter
    """,
    "est": """
        good:best bad:worst far:farthest well:best narrow:narrowest shallow:shallowest
        quiet:quietest
    """,
}

IRREGULAR: dict[str, dict[str, str]] = {
    ending: dict(pair.split(":") for pair in pairs.split()) for ending, pairs in _PAIRS.items()
}

"""Set phrases that steer other rules: limits, negators, corrections, indifference, chatter."""

from wayhold.planning.reader.patterns import find, tag
from wayhold.planning.reader.tokens import SEGMENT_ENDS, STOPS, SUBJECTS, Text

BE = "is|are|am|be|was|were|being|been|'s"

SOFT = (
    "if|where|when|wherever|whenever at? all? possible|feasible|available|doable|practical",
    "if it|that is|'s possible|feasible|available|doable|affordable",
    "as far|much as possible",
    "if you|we|i can|could manage|swing|afford? it|that?",
    "if the|our|my? budget|time|money allows|permits",
    "budget|time permitting",
    "if it|that fits|works",
    "a? nice to have|haves",
    "but? it|that|this? is? not a? strictly|absolutely? must|essential|mandatory|dealbreaker",
    "but it|that|this? is? not a? strictly|absolutely? required|necessary|requirement|crucial",
    "but? it|that|this? is? not a deal breaker",
    "a bonus|plus",
    "optional|optionally|bonus",
)
OPENS_A_WISH = "MONEY|than|the|our|my|it|budget"
AFFORDS = "budget|money|afford|affordable|expensive|pricey|cost|costs|funds"
CHATTER = (
    "sorry to be a pain|bother|nuisance",
    "can not wait",
    "never|not ever? been|visited there|before?",
    "not only|just",
    "no|not a? problem|problems|worries|rush|hurry|doubt|issue|issues",
    "why not",
    "if you do|would not mind",
    "do not forget|hesitate|worry",
    "would not? it be",
    "last but not least",
    "but not limited to",
    "not sure where|how to start|begin",
    "round trip",
    "there and back",
    "non negotiable",
    "no exceptions",
    "good morning|afternoon|evening",
    "above all",
    "than share|sharing it",
    "hassle|stress|worry free",
    "feel|are|be|am|is free to",
    "as well",
    "put|putting|piece|pull together",
    "in mind",
    "a few",
    "of course",
    "in terms|light|view of",
    "when it comes to",
    "good|great|nice time",
    "self guided|planned",
    "one of us|them|which",
    "can not leave them behind",
    "peace of mind",
    "take|taking into account|consideration",
    "take|taking care of",
    "make|making the most of",
    "bucket list",
    "so far",
    "by the way",
    "on board",
    "exclusive use",
    "light|lighting|line|lining up",
    "in tow",
    "aside|apart|other from|than that|this|these|those",
    "such as",
    "to save money",
    "to keep costs down|low",
    "minimize|minimise|reduce|avoid|without the|any? hassle|stress|trouble",
    "feet on the ground",
    "drop|dropping|stop|stopping|come|coming by|over",
    "budget conscious|wise",
    "as far as",
    "all inclusive|in budget",
    "home sweet home",
    "a? long time",
    "spring|summer|winter|fall|christmas break|vacation|holiday|holidays|getaway|trip",
    "business|work trip|travel",
    "for business|work|leisure|fun",
    "time|days|week off",
    "food lovers|enthusiasts|aficionados|connoisseurs",
    "taste buds",
    "points|places of interest",
    "keep|keeping track",
    "kick|kicking|kicks|set|setting|sets|take|taking|takes|start|starting|starts off|out",
    "check|checking out",
)
PLANS = "plan|itinerary|trip|journey|schedule|travel"
TOPICS = "PLAIN|dietary|diet|special|strict|strong|hard|,|/"
DEMANDS = (
    "preference|preferences|requirement|requirements|needs|requests|demands|stipulations"
    "|specifications|conditions|criteria|considerations|concerns"
)
LIMITS = (
    "restriction|restrictions|constraint|constraints|limitation|limitations|ban|bans"
    "|prohibition|prohibitions"
)
NEGATORS = (
    "no|not|non|never|without|none|nobody|neither|nor|nothing|avoid|avoids|avoiding|avoided|skip"
    "|skipping|skipped|except|excluding|exclude|excludes|excluded|exclusion|omit|omitting|hate"
    "|hates|dislike|dislikes|detest|detests|loathe|loathes|despise|despises|refuse|refuses|refrain"
    "|refraining|abstain|abstaining|forgo|forego|forgoing|eschew|unable|unwilling|reluctant"
    "|afraid|scared|terrified|fear|fears|phobia|averse|aversion|allergic|allergy|prohibit"
    "|prohibits|prohibited|prohibiting|forbid|forbids|forbidden|banned|disallow|disallowed|sans"
    "|impossible|unacceptable|undesirable|unwanted|unnecessary|against|barring|bypass|nope"
    "|avoidance|restrict|restricts|devoid|eliminate|eliminating|opposed|uncomfortable"
    "|preclude|precludes|precluding|discourage|discourages|discouraged|shun|shunning|evade|dodge"
    "|circumvent|sidestep|reject|rejects|decline|deny|denies|disallows|forbidding|banning|lacking"
    "|absence|disinclined|hesitant|wary|loath|uneasy|uninterested|unsuitable|infeasible|unfeasible"
    "|unavailable|omitted|omits|forgoes|foregoing|forgone|refrains|hated|disliked|eliminated"
)
CORRECTIONS = (
    "no|oh ,? wait|sorry",
    "wait ,? no ,|-",
    "i|we mean|meant",
    "make|scratch|change that|it",
    "on second thought|thoughts",
    "or rather",
    "changed my|our mind|minds",
    "change of plan|plans",
    "never mind ,|-",
    "actually|sorry|correction|oops|whoops|wait|nevermind",
)


def tag_phrases(text: Text) -> None:
    """Longer phrases come first, so that their `not` or `than` is never read alone."""
    for word in text.every("if|provided|assuming"):
        # `If there is room in the budget`, and any other condition that is only about money.
        clause = list(word.ahead(SEGMENT_ENDS))
        plain = all(other.among(f"PLAIN|{AFFORDS}|not|within|under|over") for other in clause)
        own = not word.next.among("possible|feasible|you")
        if plain and own and any(other.among(AFFORDS) for other in clause):
            text.merge(word, clause[-1], "SOFT")
    for found in find(text, *SOFT):
        # `if you can find a pool` asks for a pool.
        asks = found.last.among("can|could") and found.last.next.among("PLAIN")
        if not (asks and not found.last.next.among(SEGMENT_ENDS)):
            text.merge(found.first, found.last, "SOFT")
    for found in find(text, "getting there and back"):
        text.rename(found.first, found.last, "transport")
    for found in find(text, "mother|father|sister|brother|parents in law"):
        text.rename(found.first, found.last, "inlaws" if found.first.among("parents") else "inlaw")
    tag(text, "PLAIN", *CHATTER)
    for found in find(text, "not want? to? miss out? on?", "no missing"):
        text.rename(found.first, found.last, "see")
    for found in find(
        text, "start|starts|starting|begin|begins|beginning and end|ends|ending|finishing"
    ):
        text.rename(found.first, found.last, "starting")
    for found in find(text, "not be? restricted|frowned|barred|bar|ban upon?"):
        text.rename(found.first, found.last, "allowed")
    for found in find(text, "cost|total|budget|price|spending|trip|plan|it|everything stays"):
        text.rename(found.last, found.last, "remains")  # Not the noun.
    tag(text, "FIX", *CORRECTIONS)
    _tag_limits(text)
    _tag_indifference(text)
    tag(
        text,
        "NOT",
        "instead of",
        "rather|other than",
        "as opposed to",
        "steer|steering|shy|shying? apart|aside|away from",
        "opt|opting|opted out of",
        "void|exclusive of",
        "steer|steering|stay|keep clear of",
        "stay|keep out from",
        "anything|anywhere|everything|everywhere|any mode|transport|transportation? but|besides",
        "rule|rules|ruled|ruling|leave|leaving|left|kept|taken|crossed|struck out",
        "off the|our list|agenda|cards|menu",
        "out of the question",
        "something i|we would? like|prefer|rather|want|wish? to? avoid|skip",
        "off the table",
        "off limits",
        "no go|one",
        "sick|tired|free of",
        "free from",
        "zero|little interest|desire|appetite",
        "break|escape from",
        "forget|ditch|nix|drop|cancel about?",
        "done|through|finished with",
        "had enough of?",
        "fed up with|of",
        "last thing i|we would? want|need",
        "pass|passing on",
        "do|go without",
        "alternative|alternatives to",
    )
    for found in find(text, "leave|leaving|keep|rule|cut PLAIN|UNKNOWN PLAIN|UNKNOWN* out"):
        # `Leave flights out`, unlike `leave Denver and head out`.
        if found.last.after("of|the|our|my|this").among(f"{SEGMENT_ENDS}|{PLANS}|entirely|it"):
            between = list(found.first.next.through(found.last.prev))
            if len(between) <= 3 and not any(word.among("and|to|for|on|at") for word in between):
                text.merge(found.first, found.first, "NOT")
    for token in text.every(NEGATORS):
        text.merge(token, token, "NOT")
    for token in text.every("than"):
        if any(other.among("rather|prefer|sooner|other") for other in token.behind()):
            text.merge(token, token, "NOT")
    for found in find(text, f"be set|put|left aside {SEGMENT_ENDS}|EDGE"):
        text.merge(found.first.next, found.last.prev, "NOT")
    for found in find(text, f"{BE} out"):
        if found.last.next.among(f"{SEGMENT_ENDS}|for|{SUBJECTS}"):
            text.merge(found.last, found.last, "NOT")
    for found in find(text, f"i|we {BE} so? over"):
        if not found.last.next.among("NUM|MONEY|budget"):
            text.merge(found.last, found.last, "NOT")
    for found in find(text, ",|- no ,|-"):
        text.merge(found.first.next, found.first.next, "FIX")


def _tag_limits(text: Text) -> None:
    more = "more|longer|higher|greater|pricier|further|farther"
    less = "less|fewer|shorter|lower|cheaper|younger"
    tag(text, "BEFORE", "no|not later than")
    tag(text, "AFTER", "no|not earlier|sooner than")
    tag(text, "BEFORE", "earlier than")
    tag(text, "AFTER", "later than")
    tag(text, "LESS", f"no|not {more} than", "at the? most", "up to")
    tag(text, "MORE", f"no|not {less} than")
    tails = {"LESS": f"{less}|under|below", "MORE": "more|better|higher|above|up|older"}
    for name, words in tails.items():
        for found in find(text, f"or|and {words}"):
            # `And under $95` and `and lower the budget` open a wish of their own.
            counted = found.first.before("star|stars|years|old|rated|rating").among("NUM|MONEY")
            opens = found.last.among("cheaper") or found.last.next.among(OPENS_A_WISH)
            if found.first.among("or") or (counted and not opens):
                text.merge(found.first, found.last, name)
    tag(text, "LESS", f"{less} than", "under|below|within|max|maximum|tops|<|≤")
    tag(text, "MORE", f"{more}|older than", "at least", "min|minimum|>|≥")
    tag(text, "MORE", "over|above|beyond|exceed|exceeds|exceeding|surpass|surpassing")


def _tag_indifference(text: Text) -> None:
    tag(
        text,
        "UNLIMITED",
        "no|without a|any? set|fixed|real|strict|specific|particular? budget|spending|price"
        f" limit|limits|cap|ceiling|{LIMITS}",
        "no|without a|any? limit|limits|cap on|to the|our|my? budget|spending|cost|price",
        "not have a|any set|fixed|real|strict|specific|particular? budget limit|cap?",
        "no|without a? set|fixed|real|strict|specific|particular? budget",
        "money|cost|price|budget is|'s? no|not an|a?"
        " object|issue|concern|problem|constraint|factor",
        "money|cost|price|budget does not matter",
        "not care|worried|concerned about the? money|cost|price|budget",
        "unlimited|open|flexible|any budget",
        "budget is|:? unlimited|open|flexible|none|whatever",
        "sky is|'s the limit",
        "spare no expense",
        "never mind the money|cost|price|budget",
    )
    for found in find(text, "i|we do|does not have to"):
        # But `somewhere we don't have to share` refuses sharing.
        if found.first.prev.among(f"{STOPS}|,|but|and|though") or found.first.opens_line:
            text.merge(found.first.next.next, found.last, "EASY")
    for found in find(text, f"no|not|without {TOPICS}* what={DEMANDS}|{LIMITS}"):
        words = list(found.first.through(found.last))
        if not any(
            word.among(f"{SUBJECTS}|but|party|parties|shared|share|sharing") for word in words
        ):
            text.merge(found.first, found.last, "EASY", found["what"].among(LIMITS))
    for found in find(text, "no|not have? any? specific|particular|special? house rule|rules"):
        if not found.last.next.among(f"{NEGATORS}|that|which"):
            text.merge(found.first, found.last, "EASY")
    for found in find(text, "i|we am|are fine|ok|okay|happy sharing|flying|driving|taking|eating"):
        text.merge(found.last.prev, found.last.prev, "EASY")
    tag(
        text,
        "EASY",
        "not really? mind|care|matter",
        "not too|very|that? picky|fussy|fussed|bothered|particular|opposed|against|averse|afraid",
        "no objection|objections",
        "not really|actually? allergic|scared|terrified|hate|dislike",
        "nothing against|special|else|specific",
        "with or without",
        "fine|ok|okay|alright|comfortable|happy|good|cool with",
        "open|willing|happy to",
    )

"""Words that ask for nothing by themselves.

A word that no rule uses and that is not here is reported as an unmet wish. So a missing word costs
a needless report, while a wrong one could hide a wish: nothing here may name an amenity, an
activity, a price class, a part of town or a time of day.
"""

from functools import lru_cache

GRAMMAR = """
a an the this that these those some any all both each every either other others another such i me my
mine myself we us our ours ourselves you your yours yourself he him his she her they them their
themselves it its itself who whom whose which what whatever where wherever when whenever why how
there here somewhere anywhere everywhere something anything everything someone anyone everyone
everybody am is are was were be been being do does did done have has had having will would shall
should can could may might must ought let 's s of in into on onto at to from for with by about
around across along alongside among amongst amid as between during through throughout toward towards
until upon via per out up off down back away forth ahead behind and or but so because since although
though however while whilst whereas if whether unless therefore hence thus yet then than also too
very quite just only even still already again ever now once more most much many lot lots bit little
few several multiple various rather instead else well anyway besides plus moreover furthermore
additionally meanwhile otherwise likewise thereafter afterwards afterward wherein whereby therein
herein regardless according accordingly due given versus etc eg ie aka namely always often sometimes
perhaps maybe really actually together own able like unlike after before despite beforehand indeed
altogether whichever approx incl ish fyi btw ps re
"""
POLITENESS = """
please pls plz kindly thanks thank thx ty cheers hi hello hey hiya howdy dear greetings regards
sincerely appreciate appreciated grateful thankful advance sure yes yeah yep yup ok okay alright oh
um uh hmm lol haha wow yay folks guys team wayhold assistant help assist assistance aid guidance
advice advise support service welcome glad happy excited exciting eager keen thrilled delighted
pleased hope wish wonder curious love lovely wonderful amazing awesome fantastic fabulous terrific
brilliant perfect ideal excellent superb splendid cool fine fun enjoyable pleasant pleasurable
memorable unforgettable delightful smooth seamless successful helpful useful kind favor favour news
luck finally deserved overdue awaited anticipated forward honestly basically
"""
ASKING = """
want need require request ask seek look search find get got give make made take took taken put set
keep kept plan arrange organize organise create craft design devise draft develop formulate generate
prepare produce provide supply build construct compose compile curate assemble draw map chart plot
sketch outline lay layout structure tailor customize customise personalize personalise coordinate
orchestrate facilitate establish propose suggest recommend offer present show tell send share write
work figure sort come came piece pull whip concoct conceive frame shape schedule book reserve secure
hold handle manage select choose chose chosen pick opt decide determine identify specify state
mention note remember bear mind consider factor account ensure assure guarantee confirm check verify
include incorporate integrate involve encompass comprise consist contain entail feature cover
accommodate cater suit fit meet met match satisfy fulfil fulfill adhere abide comply align follow
respect honor honour reflect observe prefer favorite favourite desire intend aim expect anticipate
aspire envision think thought believe feel know knew known guess suppose say said mean try attempt
insist demand stipulate prioritize prioritise emphasize emphasise stress highlight focus value
appeal interest care concern regard relate pertain depend rely base use utilize utilise apply add
allow permit accept admit tolerate enable grant go went gone remain continue maintain happen occur
turn become seem sound dream fancy crave long lean incline gravitate stick strive detail list inform
aware understand hear heard read revise update adjust increase raise contemplate appear
represent
"""
TRAVEL = """
trip travel traveling travelling traveled travelled journey voyage vacation vacay holiday getaway
escape excursion expedition adventure tour outing jaunt sojourn visit stay break itinerary agenda
program programme route course leg way stop destination origin point location place spot site area
region locale city cities town country home hometown start begin began commence originate initiate
launch embark depart departure leave left head venture proceed move navigate traverse journeying
transition hop jet arrive arrival reach land end finish conclude conclusion culminate terminate wrap
complete return span last run range stretch extend spread fall explore exploration discover see saw
seen experience enjoy spend spent pass bound en locate situate live reside currently date day week
weekend month year time period duration length timeframe timeline window calendar slate transport
transportation transit commute mode method means form option alternative arrangement logistics
accommodation accomodation accommodations lodging hotel motel housing house room rent rental
residence property establishment venue quarters space unit environment setting overnight night sleep
attraction sight sightsee sightseeing activity activities thing landmark culture cultural local
locals guide daily bring brought accompany join carry tag companion company group member person
people individual traveler traveller adult passenger tourist friend family crew bunch host entertain
invite receive throw
"""
DINING = """
food cuisine meal dine dining eat ate eaten eatery eateries restaurant dish fare culinary gastronomy
gastronomic gastronomical taste flavor flavour palate appetite menu cooking delicacy delicacies
delight specialty specialties speciality offering sample savor savour relish indulge feast devour
serve fond fan foodie lover enthusiast partial penchant fondness affinity liking inclination passion
passionate adore delicious tasty delectable authentic traditional variety varied diverse diversity
mix mixture blend assortment array selection combination medley spectrum eclectic wide broad rich
style type choice adventurous treat immerse delve tantalize specialize specialise
"""
TERMS = """
budget budgetary cost expense expenditure spending price money fund funding financial finance amount
sum total overall allocate allocation allot allotment allowance earmark designate dedicate assign
afford pay limit cap ceiling maximum available disposal aside approximate roughly estimate exact
precise fix firm strict flexible flexibility freedom liberty ability possibility possible
opportunity chance permission permissible acceptable suitable suited appropriate conducive amenable
friendly tolerant lenient receptive compatible adequate proper equipped comfortable comfort
convenient convenience privacy preference requirement necessity necessary essential important
importance crucial vital imperative critical mandatory paramount key main major primary priority
significant absolute definite certain particular specific special additional further general usual
regular standard typical normal rule policy policies regulation guideline condition restriction
constraint limitation criteria criterion specification stipulation parameter consideration aspect
matter term front side part portion rest whole entire entirety full purpose reason sake case fact
order addition information info idea suggestion recommendation proposal goal objective intent
intention expectation question answer wise related unique distinct different comprehensive detailed
thorough feasible viable practical efficient effective optimal reasonable sensible balanced upcoming
forthcoming coming next following current new initial final subsequent consecutive successive
respective inclusive aforementioned personal sole mere simple easy quick brief short big small large
good great nice best better top same open ready likely probably hopefully ideally preferably
preferable desirable especially exclusively strictly definitely certainly absolutely truly highly
greatly strongly entirely totally completely fully lastly firstly secondly specifically generous
substantial number size count hand stand stands amounting totaling totalling equal worth real true
right correct clear
"""
OCCASIONS = """
birthday anniversary honeymoon wedding graduation retirement reunion conference meeting celebrate
celebration occasion surprise gift bachelor bachelorette job promotion retire marry married engaged
relax unwind recharge leisure name life ages busy lately recently old young
"""

PROSE = """
approve grounded save play hard pooled showcase spotlight boast hankering attend fuss flavorsome
diversified distinctive palatable reservation amend modify expand enlarge alter escapade coverage
companionship strategize spearhead conjure engineer fashion render contrive brainstorm visualize
immensely foresee alternate permissibility accommodative adaptable territory plate cookery genre
inspire influence centric totality upper spare invest investment expend transpire unfold hail
finalize finalise anymore held retreat divide enquire inquire
world moment deal story word message text email phone reply respond response talk speak chat discuss
explain describe learn realize realise notice imagine picture assume agree recall remind forgot
forget stuff lie cause result effect impact benefit advantage success progress process approach
manner basis context circumstance situation scenario subject topic element component category
section phase stage step task project effort attention pleasure joy happiness mood spirit sense
memory memories promise commit commitment achieve obtain acquire gain enhance enrich improve
maximize maximise optimize optimise complement elevate streamline simplify ease engage partake
participate undertake pursue conduct perform operate execute implement deliver furnish submit attach
indicate define dictate govern necessitate mandate warrant oblige compel authorize authorise endorse
embrace encourage cherish treasure admire applaud expert expertise professional knowledge skill
creation preparation inclusion provision availability suitability accordance compliance adherence
alignment relation reference connection conjunction contrast comparison example instance extent
scope scale level degree basic fundamental core prime principal utmost foremost ultimate overarching
collective combined joint mutual cumulative aggregate grand net gross sufficient enough ample plenty
fair handsome sizable considerable tidy neat stringent rigid tight limited bounded bounds boundary
boundaries confines confine threshold mark ballpark margin resource capital capacity tune peg sits
hover rests lies purse wallet pocket dime beautiful pretty gorgeous stunning charming vibrant
bustling picturesque sunny iconic famous renowned notable remarkable incredible extraordinary
exceptional outstanding marvelous marvellous magnificent glorious epic fascinating captivating
enchanting intriguing thrilling rewarding fulfilling satisfying immersive tempting enticing
mouthwatering savory flavorful exquisite yummy scrumptious sumptuous international global worldly
multicultural ethnic regional classic genuine avid ardent enthusiastic enthusiasm huge fervent soft
weakness predilection proclivity craving hunger hungry appreciation admiration curiosity openness
willingness willing inclined prone eagerly warmly gladly happily dearly deeply simply merely solely
purely mainly mostly primarily predominantly chiefly largely generally typically usually normally
naturally obviously clearly evidently apparently fortunately unfortunately sadly luckily thankfully
literally seriously frankly personally originally initially previously eventually ultimately
subsequently consequently similarly equally alternatively notably importantly crucially meantime
somewhat somehow almost nearly fairly super kinda sorta tho nevertheless nonetheless notwithstanding
apart amidst beneath inside whoever herself himself oneself somebody anybody aforesaid prior former
latter recent future past ago soon shortly encompassing spanning touch hub endpoint kickoff
commencement outset onset beginning inception culmination termination completion finale circuit loop
roundtrip roam wander ramble odyssey quest stint undertaking endeavor endeavour wanderlust
globetrotter voyager explorer adventurer wanderer vacationer holidaymaker planner organizer agent
blueprint roadmap framework scheme strategy rundown breakdown overview summary format version
template navigation mobility movement conveyance commuting getting utilization usage reliance
occupancy occupy dwelling abode shelter premises ones habit lifestyle occasional occasionally
frequent periodically socialize socialise social socially mingle gather hosting accomplish hit
squeeze dated crazy hectic stressful tired exhausted burnt lifesaver legend hassle trouble bother
party privilege friendliness acceptance tolerance permissive compliant oriented christmas
thanksgiving easter spring summer autumn winter season reliant dependent contingent steer conform
correspond coincide resonate gear hopeful mindful conscious insistent adamant desirous appreciative
agreeable supportive accepting hospitable allowable admissible legal prerequisite requisite
obligatory compulsory indispensable integral pivotal pertinent relevant applicable noteworthy
worthwhile beneficial advantageous favorable favourable optimum satisfactory attainable achievable
manageable workable realistic coherent cohesive thoughtful careful meticulous elaborate extensive
intricate succinct concise bespoke custom curated personalized accompaniment presence attendance
participation involvement incorporation outlay spendable provisional tentative predetermined
predefined preset prescribed delineate apportion approximation estimation calculation consultation
coordination organization organisation formulation development construction composition
configuration setup endeavoring aspiration ambition mindset outlook perspective standpoint viewpoint
stance realm domain department sphere field lines ways methodology mechanism yearn revel bask soak
absorb encounter witness behold sampling tasting aficionado connoisseur devotee buff gourmand
epicure epicurean gustatory edible assorted myriad multitude plethora numerous countless handful
smorgasbord mosaic tapestry interval kick terminus stopover waypoint bro dude mate buddy man sir
madam ma bye goodbye yo sup gosh omg ugh anyways woohoo
"""
OTHER_SENSES = """
bed bedding boarding running drawing homely lively lonely matches games shows falls gifts tours
guided guides passes meetings treats landing springs fields tastings
"""
"""These look like forms of the words above, and mean something else."""

WORDS = frozenset(
    word
    for words in (GRAMMAR, POLITENESS, ASKING, TRAVEL, DINING, TERMS, OCCASIONS, PROSE)
    for word in words.split()
)
LOOKALIKES = frozenset(OTHER_SENSES.split())


@lru_cache(maxsize=4096)
def is_filler(word: str) -> bool:
    """Takes regular endings into account: `planning`, `requires`, `suitably`."""
    if word in WORDS or word in LOOKALIKES:
        return word in WORDS
    for ending in ("s", "es", "ed", "ing", "ly", "ings", "ally"):
        stem = word.removesuffix(ending)
        if stem != word and len(stem) > 1:
            forms = [stem, f"{stem[:-1]}y" if stem.endswith("i") else stem]
            if ending in ("ed", "ing", "ings"):
                forms += [f"{stem}e", stem[:-1] if stem[-1] == stem[-2] else stem]
            elif ending == "ly":
                forms.append(f"{stem}le")
            if not WORDS.isdisjoint(forms):
                return True
    return False

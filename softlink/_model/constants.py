"""Every number of the model and the clustering that is set by hand. The fitted ones are in coefficients.json.

A weight is a match weight: about 0 for a pair that could go either way, and 4 or more for a plain match.
A slope says how sharply a soft threshold turns from no to yes. A pseudocount is an imagined observation, which
keeps tiny tables from showing too much. Kernels hold their own copies of these numbers, so clear numba's cache after
a change.
"""

import numpy as np

# Token error rates: how often partners lose, mistype, shorten and keep a word, before the tables have their say.
# Each kind of word has a row for when the other table never uses it, and one for when it does.
USUAL_TOKEN_RATES = np.array(
    [
        [[0.40, 0.25, 0.10, 0.25], [0.15, 0.03, 0.03, 0.79]],  # A plain word.
        [[0.25, 0.30, 0.12, 0.33], [0.08, 0.03, 0.03, 0.86]],  # The first word of a field.
        [[0.50, 0.05, 0.20, 0.25], [0.35, 0.02, 0.15, 0.48]],  # A single letter.
        [[0.70, 0.03, 0.02, 0.25], [0.14, 0.04, 0.03, 0.79]],  # A marker, such as a number.
        [[0.70, 0.03, 0.10, 0.17], [0.50, 0.02, 0.05, 0.43]],  # A filler, such as a legal form.
    ]
)
CLASS_PSEUDOCOUNT = 6  # Words for which the usual rates count, in the rates of a kind of word.
WORD_PSEUDOCOUNT = 4  # Words for which its kind's rates count, in the rates of one word.
LEAST_SEEN = 3  # A word that is seen less often has no rates of its own.
LOWEST_RATE = 0.002  # No outcome of a word is taken to be rarer.
RARE_MARKER = 0.7  # The rarity from which the other table may lack a marker just because it lacks the thing.
LONGEST_SERIAL = 2  # A marker of so many characters may be the number of a sequel.
CLOSE_TYPO = 0.55  # The likeness from which a mistyped word is still the same word.
PARDON = 1.5  # A change to a word is forgiven by this many times the share of partners that make it.
MARKER_PARDON = 8  # A near miss of a marker counts for this many times its pardon, and else for nothing.
USUAL_GIVEN_LOSS = 0.25  # Where partners lose a given name twice as often as this, its loss is no sign.

# Fields: pseudocounts at each level of similarity, from the lowest to equality.
LINK_PSEUDOCOUNTS = np.array([0.3, 0.3, 0.4, 0.5, 0.5, 0.5, 2.5])  # Of links.
CHANCE_PSEUDOCOUNTS = np.array([4, 1, 0.5, 0.3, 0.2, 0.1, 0.1])  # Of random pairs.
LEAST_WORTH = 0.05  # The least evidence, in log odds, that a typical link is taken to get from a field.
FEW_FIELDS = 3  # A field's markers count in full if it has the weight of one among so many.
CORRELATION_PSEUDOCOUNT = 2  # Added to the variance of each field's agreement, so that few links show no correlation.
GENERATION_STRESS = 4.0  # How much more than another marker a person's "Jr" counts.

# The match weight.
NEUTRAL = 0.5  # Likeness is counted from here, so that too little of it speaks against a pair.
WHOLE_COVER = 0.95  # From this share of its words on, a record is held in full by the other.
TWIN_COVER = 0.97  # The share of both records' words that twins keep, shorten or hardly mistype.
EQUAL_LIKENESS = 0.999  # Anything more alike is equal.
TELLING_RARITY = 1.5  # Words this rare, taken together, are seldom shared by chance. One unique word has 1.
NAME_RARITY = 3.0  # Words rarer than this, taken together, are more than a name.
MOST_RARITY = 6.0  # Shared words count up to this rarity.
BRIEF_WORD = 3  # Two texts of at most so many letters are siblings if they differ at all.
SIBLING_POWER = 3  # How fast records stop being siblings as their other words differ.
USUAL_COST, PLAIN_COST = 0.8, 2.0  # Between these costs, a difference turns from usual into a contradiction.
MARKER_COST, MOST_MARKERS = 2.3, 4  # The usual cost of a clash of markers, and how many of those count.
ONE_SIDED = 0.4  # How far a marker that only one record has is a contradiction.
COST_UNIT, MOST_COST = 3.0, 8.0  # Costs and the fields' log odds are counted in this unit, and costs up to this.

# Learning from the tables.
ROUNDS = 3  # Of choosing likely links, and learning from them.
SETTLED = 0.1  # Learning stops once a round changes the likely links by less than this share.
SEED_SHARE, FEWEST_SEEDS = 0.4, 20  # The bar for a likely link is lowered until so many of the expected ones pass.
LOWEST_BAR, HIGHEST_BAR = -1.0, 0.5  # The range of that bar, in log odds.

# The name: the first field of words, which may be all that a partner has kept.
MOVED_LOSS = 1.5  # A pair has moved if its other fields cost it this much weight.
NEAR_COLLISIONS = 2.5  # Namesakes of any spelling, for each that is spelled alike within the cleaner table.
STRAY_NAMESAKES = 0.03  # Between two tables, the share of equal names that are namesakes whatever the collisions say.
OWN_NAMESAKES = 0.2  # The same within one table, whose collisions cannot be told from its duplicates.
NAMESAKE_PSEUDOCOUNT = 3  # So many pairs that agree only in name are taken for namesakes in any case.
LEAST_SUPPORT, FULL_SUPPORT = 0.3, 0.5  # The share of equal names that another field must bear out.
LEAST_NAME_RARITY = 1.2  # A person's name must be this rare to move, and in one table any name to show moves.
LEAST_MOVED = 0.03  # Where a smaller share of the links has moved, none is taken to.
MOVE_PARDON = 0.75  # How much of what the other fields cost is forgiven. The rest still ranks namesakes.

# Rivals.
RIVALS = 6  # Only so many of a record's best candidates are rivals, so that weak extra ones change nothing.
NEIGHBOURS = 14  # And so many are searched for a gap.
NOBODY = -8.0  # The weight of a candidate that a record lacks.
STRANGER = -5.5  # That of a wrong candidate that the search only just finds.
USUAL_RIVAL = -2.0  # That of a usual runner-up. A weaker one is not examined as an alias.
ALIAS_COSINE, ALIAS_WEIGHT = 0.5, 2.0  # The least trigram cosine and weight of two rows that are aliases.
PLAUSIBLE_COVER, PLAUSIBLE_WEIGHT, COVER_SLOPE = 0.7, -3.0, 4  # From about here on, a candidate is a neighbour.

# The profile of a table.
SLOPE, STEEP = 2, 3  # Of the soft thresholds on weights and log odds.
LINK_WEIGHT, SURE_WEIGHT = 2.5, 3.8  # From about here on, a candidate counts as a link, and as a sure one.
FAINT_LINK = 0.01  # A pair that counts as less of a link is passed over.
NEARLY_BEST = 1.0  # A candidate at most this far behind the best is as good.
LINK_PSEUDOCOUNT, SECOND_PSEUDOCOUNT = 2, 0.05  # Links, and second partners among them.
FEW_LINKS = 10  # With fewer links, the tables cannot gainsay a user who allows several partners.
DECOY_SHARE = 0.15  # Decoys come from this share of the records: those whose best candidate is strongest.
FEW_DECOYS = 15  # So many are believed halfway, if they are weaker than a usual runner-up.
SECOND_PARTNER = 4.0  # Where second partners are rare, only a runner-up of this weight is one, and so no decoy.
LOW_DECOYS = 0.7, 0.35  # The share of decoys that counts as low, in tables with few partners and with many.
GAP_SHARE, DECOY_SLOPE = 0.35, 5  # How far decoys are judged by their plain lead, and how sharply.
RATE_ERROR = 0.07  # What the decoys' estimate of the partner rate is off by, however many records it rests on.
SHIFT_LEEWAY = 1.5  # How far decoys are expected to move the log odds of the first guess.
LOWEST_PARTNER_RATE = 0.02  # Added to the partner rate, so that no table rules out all links.
CHOOSER_POWER, CHOOSER_FLOOR = 3, 0.2  # How strongly the side with more partners, and fewer for each, is heeded.
TIDY_REACH = 2.0  # A table is tidy if the links within twice this weight of its strongest are all within once.
TIDY_POWER = 3  # How fast tidiness falls with the share of them that are not.
USUAL_SPREAD = 1.0  # Even in tidy tables, links are often this much weaker than the usual one.
MOST_LOOSENESS = 0.7  # About the most that the model was fitted on. More would make any candidate a sure link.
LOOKUP_PARTNER_RATE = 0.6  # The share of looked-up rows that are taken to have a partner.

# The decision.
CONTRADICTION = -1.0  # The log odds for records that are alike in all but a marker or a figure.
CONTRADICTION_AMONG_FEW = -4.0  # Added in tiny tables, which cannot show that partners often differ so.
SMALL_TABLE = 300  # That addition fades out up to this many records.
EQUAL_LOG_ODDS = 2.2  # The least that equal records get, however few others are linked.
CUTOFFS = (1, 0.5), (4, 0.35)  # The lowest probability of a link, by the links expected.
STRONG_LINK, SURE_LINK = 0.7, 0.9  # The probability of a second partner that counts, among many links and among few.
RARE_SECONDS = 0.015  # A side has one partner at most if no more than this share of it has a second.

# Clusters.
EXPECTED_PAIRS = 5  # Between two clusters, for each member of the smaller. Those that no search found count as 0.
SURROUNDED = 0.7  # A cluster is part of a larger one if the pairs that leave it on all sides are this likely.
DWARFED = 8  # A cluster takes in several others at once only if each is this many times smaller than itself.
ASTRAY = 4  # A record leaves its cluster if it has this many times as many links into another.
LARGE_CLUSTER = 15  # The records of such a cluster take nearly all the places in a list of neighbours.
CROWDED = 12  # A record is searched again if one large cluster has so many of its candidates.
GROWTH, MOST_SEARCHES = 1.5, 4  # And again once that cluster has grown by this factor, up to so many times.
LEAST_MERGE = 0.002  # The merge tree stops at this probability.
CLUSTER_LEAD = 2.5  # The most that one cluster's lead over the next counts for.

# Doubt.
SOUND_F1, FEW_MISTAKES = 0.8, 10  # A result is in doubt if it promises less, and at least so many mistakes.
LOOK_ALIKES_APART = 0.25  # One table is in doubt from so many unlinked pairs of look-alikes for each record.
LOOK_ALIKE_WEIGHT = -2.5  # A look-alike is not plainly lighter than a usual rival.
HOPELESS = 0.1  # A pair that is less likely is not counted as missed.
CHANCE_LINKS = 0.1  # Even a random code or figure comes close in up to this share of the links.
LITTLE_GAIN = 0.005  # More answers are unlikely to help if twenty are expected to add less to F1.

# Labels.
KNOWN_MATCH = 6.0  # The least weight of a known match.
WRONG_ANSWERS = 0.04  # The share of answers that are taken to be slips.
LOCAL_LABELS = 2  # So few labels decide their own pairs and those pairs' rivals, and teach nothing.
# A leeway is the standard deviation of what labels are expected to add to a coefficient.
CONSTANT_LEEWAYS = 1.3, 3.0  # For two tables and for one, where it is less plain how alike is alike enough.
TERM_LEEWAY, FIELD_LEEWAY = 1.1, 1.5  # For a term of the match weight, and for a field's similarity or absence.
# Whether another size or another place makes another thing is the user's to say, so those two have much of it.
OVERALL_LEEWAYS = {"log odds": 0.25, "weight": 0.8, "shared rarity": 0.8, "siblings": 3.0, "namesakes": 3.0}
SURE_LOG_ODDS = 8.0  # Beyond these, log odds are about the same.
FURTHEST_MOVE = 3.0  # No pair's log odds move by this much more than the most surprising label's had to.
# In one table few rise by more than this, which is about where the merge tree stops. No question is asked beyond it.
FURTHEST_RISE = 7.0
MINOR_PUSH = 0.2  # An answer with a smaller share of the labels' surprise needs no controls.
CONTROL_REACH = 3.0  # A control is at most this much surer, in log odds, than the labels that it checks.
SURPRISE_PER_CONTROL = 4.0  # Each control but the first vouches for about so many corrected mistakes.
MARGIN_LOG_ODDS = 3.0  # Of a pair on the margin of a support vector machine.

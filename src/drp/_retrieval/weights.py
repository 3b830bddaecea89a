"""The numbers that shape a ranking. docs/figures.md says how they were set.

Scores are in the reranker's units. Its own run from about -11 to 11.
"""

# How many passages each step takes: by keyword or cosine alone, and then for the reranker.
FIRST_STAGE = 100
POOL = 24
FOCUS_POOL = 12  # for a part, side or theme, whose whole question has a search of its own
CLAUSE_POOL = 8
READ_ON = 4  # more passages of the best work; passages that link to it; hops from each of the two best passages
HITS = 24

# What a cosine of 1 adds to the reranker's score. The reranker alone misses answers that are in other words.
COSINE_WEIGHT = 35
# What the best keyword match adds: when candidates are chosen, and after the reranker, which reads the words itself.
FUSION_KEYWORD_WEIGHT = 6
KEYWORD_WEIGHT = 2

# What is known of a passage apart from the query.
PROVENANCE_WEIGHT = 8  # times the logarithm of the source's weight
LINK_BONUS = 2.5  # where one of the best passages links to its work
OPENING_BONUS = 4  # for the opening of a work that is named after the query
LINK_LIST_COST = 4
LENGTH_COST = 1.5  # times the logarithm of a note's length

# An answer often goes on in words that no longer match the question. A passage rises by these shares of its distance
# to its better neighbour, and to its work's best passage.
NEIGHBOUR_LIFT = 0.15
WORK_LIFT = 0.4

# How far a passage may trail the best one and still be quoted.
SAME_WORK_GAP = 12
NEAR_GAP = 8.5  # in a second work
WORK_COST = 1.5  # less for each further work
FAR_GAP = 20  # in brief, where the answer is spread over many works
STRONG_MATCH = 9  # the score that such a passage needs
HOP_GAP = 3  # by which a hop's first passage trails the one that it starts from
RELEVANCE_SLOPE = 0.4  # log odds lost for each point that a passage trails the best

"""The numbers that shape a ranking. Scores are in the reranker's units; docs/figures.md says how they were set."""

# How many passages each step takes: by keyword or cosine alone, and then for the reranker.
BY_KEYWORD = 100
POOL = 24
FOCUS_POOL = 12  # for a part, side or theme, whose whole question has a search of its own
CLAUSE_POOL = 8
HOPS = 4  # from each of the two best passages

# What the best keyword match adds: when candidates are chosen, and after the reranker, which reads the words itself.
FUSION_KEYWORD_WEIGHT = 6
KEYWORD_WEIGHT = 2

# What is known of a passage's work.
PROVENANCE_WEIGHT = 8  # times the logarithm of the source's weight
LINK_BONUS = 2.5  # where one of the best passages links to it
LENGTH_COST = 1.5  # times the logarithm of a note's length

# An answer often goes on in words that no longer match the question. A passage rises by these shares of its distance
# to its better neighbour, and to its work's best passage.
NEIGHBOUR_LIFT = 0.15
WORK_LIFT = 0.35

# How far a passage may trail the best one and still be quoted.
NEAR_GAP = 8
SAME_WORK_GAP = 12
FAR_GAP = 20  # in brief, and only if it is relevant in its own right
HOP_GAP = 3  # by which a hop's first passage trails the one that it starts from
RELEVANCE_SLOPE = 0.2  # log odds lost for each point that a passage trails the best

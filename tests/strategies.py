from hypothesis import strategies as st

import ttt

THREE_BY_THREE = st.builds(ttt.Rules, k=st.sampled_from([3, 3, 2]), misere=st.booleans())


@st.composite
def small_rules(draw, most_cells=6):
    rows = draw(st.integers(1, most_cells))
    cols = draw(st.integers(1, most_cells // rows))
    return ttt.Rules(rows, cols, draw(st.integers(1, max(rows, cols))), draw(st.booleans()))


@st.composite
def played(draw, game, shortest=0):
    """Legal moves of a slow.Game, to its end or not."""
    board, moves = game.empty, []
    for cell in draw(st.permutations(range(game.size)))[: draw(st.integers(shortest, game.size))]:
        if not game.outcome(board):
            board, moves = game.play(board, cell), [*moves, cell]
    return tuple(moves)

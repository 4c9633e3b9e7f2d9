"""Figures of game trees, minimax and alpha-beta."""

from math import perm
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ttt import plots
from ttt.board import Board
from ttt.counts import by_ply
from ttt.figures.catalogue import figure
from ttt.figures.examples import TEACHING_BOARD, TEXTBOOK_TREE, tree_sizes
from ttt.figures.of_games import OPENINGS, all_games
from ttt.rules import STANDARD
from ttt.search import alphabeta, line_score, minimax
from ttt.search.ordering import ORDERS
from ttt.selfplay import self_play


@figure("Three empty squares make a tree of six games", height=32)
def game_tree(fig: Figure) -> None:
    """Every continuation of one position. The shaded cell is the move just played, and each
    leaf is labelled with its outcome."""
    plots.tree(TEACHING_BOARD, values=False, ax=fig.subplots())


@figure("The real tree follows n! until games start to end")
def tree_growth(fig: Figure) -> None:
    """Nodes at each depth of the game tree, against two estimates: nine moves at every turn, and
    one move fewer at each turn."""
    nodes, cells = by_ply()["nodes"].rename_axis("depth"), STANDARD.cells
    table = {
        "9 × 9 × 9 …": {depth: cells**depth for depth in nodes.index},
        "9 × 8 × 7 …": {depth: perm(cells, depth) for depth in nodes.index},
        "real nodes": nodes,
    }
    plots.lines(
        pd.DataFrame(table, nodes.index), unit="nodes (log scale)", log=True, ax=fig.subplots()
    )


@figure("Other games' trees dwarf tic-tac-toe's", height=13)
def game_sizes(fig: Figure) -> None:
    """Games in each tree. Tic-tac-toe is counted; the others are the usual estimates."""
    sizes = pd.Series(tree_sizes(), dtype=object, name="games").rename_axis("game")
    plots.ranking(sizes, unit="games", log=True, ax=fig.subplots())


@figure("Backing up the values shows that only the centre wins", height=34)
def minimax_tree(fig: Figure) -> None:
    """Minimax values: +1 if X wins, −1 if O wins, 0 for a draw. MAX takes the highest value
    below it and MIN the lowest. The heavy line is best play."""
    plots.tree(TEACHING_BOARD, ax=fig.subplots())


@figure("Every opening is a draw", height=17)
def opening_values(fig: Figure) -> None:
    """The result of perfect play after each first move."""
    plots.move_map(ax=fig.subplots())


@figure("After a corner, only the centre saves O", height=21, column_height=15.5)
def reply_values(fig: Figure) -> None:
    """The result of perfect play after each of O's replies, and in how many plies, the reply
    included."""
    for ax, (opening, cell) in zip(fig.subplots(1, 3), OPENINGS.items(), strict=True):
        plots.move_map(Board().play(cell), ax=ax).set_title(opening)


@figure("In most games, O's first move is already a mistake")
def first_mistake(fig: Figure) -> None:
    """Distinct games by the first move that changed the value of the position. O makes the even
    moves and X the odd ones."""
    mistakes = all_games()["first_mistake"]
    games = mistakes.value_counts().sort_index().rename(str).astype(int)
    games["none"] = mistakes.isna().sum()
    plots.bars(
        games.rename("games").rename_axis("first mistake (move)"), unit="games", ax=fig.subplots()
    )


@figure("Alpha-beta never reads two of the nine leaves", height=21)
def alphabeta_textbook(fig: Figure) -> None:
    """Alpha-beta from left to right. Above each node is its window [α, β] on entry. A value
    with ≤ or ≥ is only a bound, and dotted branches are pruned."""
    plots.tree(TEXTBOOK_TREE, algorithm="alphabeta", ax=fig.subplots())


@figure("Once X has a win, one reply is enough to dismiss each other move", 38)
def alphabeta_tree(fig: Figure) -> None:
    """Alpha-beta on a board, with each window [α, β] on entry. A value with ≤ or ≥ is only a
    bound, and faded boards are pruned."""
    plots.tree(TEACHING_BOARD, algorithm="alphabeta", ax=fig.subplots())


@figure("Each idea cuts the search again", height=17)
def search_ideas(fig: Figure) -> None:
    """Nodes searched from the empty board, the root included, as each idea is added to those
    above it."""
    ideas: dict[str, dict[str, Any]] = {
        "+ alpha-beta": {},
        "+ window [−1, 1]": {"window": (-1, 1)},
        "+ centre first": {"order": "centre"},
        "+ table": {"cache": True},
        "+ symmetry": {"symmetry": True},
    }
    nodes, options = {"minimax": minimax().nodes}, {}  # type: ignore[var-annotated]
    for idea, option in ideas.items():
        options |= option
        nodes[idea] = alphabeta(**options).nodes
    series = pd.Series(nodes, name="nodes").rename_axis("search")
    plots.ranking(series, unit="nodes", log=True, ax=fig.subplots())


@figure("Move order decides how much alpha-beta saves", height=15)
def move_order(fig: Figure) -> None:
    """Nodes that alpha-beta searches from the empty board in each move order. Moves of equal
    value keep their natural order, and the random order has seed 0."""
    nodes = pd.Series({order: alphabeta(order=order).nodes for order in ORDERS}, name="nodes")
    plots.ranking(nodes.sort_values().rename_axis("order"), unit="nodes", ax=fig.subplots())


@figure("Looking two plies ahead, the centre scores best", height=24, column_height=21)
def depth_two(fig: Figure) -> None:
    """Minimax to depth 2 with mirrored moves merged. Leaves score 3·X₂ + X₁ − (3·O₂ + O₁), where
    Xₙ counts the lines with n X and no O."""
    plots.tree(depth=2, evaluate=line_score, symmetry=True, ax=fig.subplots())


@figure("Nearly all the work of a game is in its first two turns")
def nodes_per_turn(fig: Figure) -> None:
    """Nodes searched at each turn when a searcher plays itself from the empty board."""
    table = {name: self_play(name).set_index("turn")["nodes"] for name in ("minimax", "alphabeta")}
    table["alpha-beta"] = table.pop("alphabeta")
    plots.lines(pd.DataFrame(table), unit="nodes (log scale)", log=True, ax=fig.subplots())

"""A file is read rightly, or refused with its cause; and any advice leads to the right reading."""

import json
from pathlib import Path

import pandas as pd
import pytest
import slow
from hypothesis import given
from hypothesis import strategies as st

import ttt

GAME = slow.STANDARD
GAMES = [(0, 3, 1, 4, 2), (8, 4, 7, 6, 0, 2), (4, 0, 8, 2, 1, 7, 6, 3, 5)]


def file(text, encoding="utf-8"):
    Path("file").write_text(text, encoding)
    return "file"


@pytest.mark.parametrize(
    "text",
    [
        "id,a,b,c,d,e,f,g,h,i\nm1,0,3,1,4,2\nm2,8,4,7,6,0,2\nm3,4,0,8,2,1,7,6,3,5\n",
        "m1,0,3,1,4,2\nm2,8,4,7,6,0,2\nm3,4,0,8,2,1,7,6,3,5\n",
        "game,0 3 1 4 2\ngame,8 4 7 6 0 2\ngame,4 0 8 2 1 7 6 3 5\n",
        "who,moves\nA,0 3 1 4 2\n\ufeffwho,moves\nB,8 4 7 6 0 2\nwho,moves\nC,4 0 8 2 1 7 6 3 5\n",
        '[Score "1-0"]\n1. a1 2. a2 3. b1 4. b2 5. c1\n\n[Score "0-1"]\n'
        "1. c3 2. b2 3. b3 4. a3 5. a1 6. c1\n"
        "1. b2 2. a1 3. c3 4. c1 5. b1 6. b3 7. a3 8. a2 9. c2",
        "moves\n０ ３ 1 4 2\n8 4 7 6 0 2\n4 0 8 2 1 7 6 3 5\n",
        "Class 7,\n2024,\nname,moves\nA,0 3 1 4 2\nB,8 4 7 6 0 2\nC,4 0 8 2 1 7 6 3 5\n",
        "Week 3-4\n0 3 1 4 2\n8 4 7 6 0 2\n4 0 8 2 1 7 6 3 5\n",
        "who,moves,won\nA,[0, 3, 1, 4, 2],X\nB,[8, 4, 7, 6, 0, 2],O\n"
        "C,[4, 0, 8, 2, 1, 7, 6, 3, 5],\n",
        'who, moves\n"A, B", "0,3,1,4,2"\nB, "8,4,7,6,0,2"\nC, "4,0,8,2,1,7,6,3,5"\n',
    ],
)
def test_no_game_is_taken_for_a_header_and_no_header_for_a_game(text):
    read = ttt.read_games(file(text))
    assert (slow.moves_of(read.games), len(read.rejected)) == (GAMES, 0)


ROWS = ("top", "middle", "bottom")
SQUARES = [
    [f"{row}_{col}" for row in ROWS for col in ("left", "center", "right")],
    [
        "topLeft",
        "top",
        "topRight",
        "left",
        "centre",
        "right",
        "bottomLeft",
        "bottom",
        "bottomRight",
    ],
    ["NW", "N", "NE", "W", "C", "E", "SW", "S", "SE"],
    [f"r{row}c{col}" for row in range(3) for col in range(3)],
    [f"V{n}" for n in range(1, 10)],
    [str(n) for n in range(9)],
]


@given(st.sampled_from(SQUARES), st.permutations(range(9)))
def test_named_cells_go_by_their_names(names, order):
    table = pd.DataFrame([list("xobbxbbbb"), list("xxxoobbbb")], columns=names).iloc[:, order]
    assert ttt.read_boards(table).boards["board"].tolist() == ["XO..X....", "XXXOO...."]


@pytest.mark.parametrize(
    "names",
    [
        [f"{'XO'[n % 2]}{n // 2 + 1}" for n in range(9)],
        [f"p{n % 2 + 1}_m{n // 2 + 1}" for n in range(9)],
        [
            f"{n}_move"
            for n in (
                "first",
                "second",
                "third",
                "fourth",
                "fifth",
                "sixth",
                "seventh",
                "eighth",
                "ninth",
            )
        ],
    ],
)
def test_named_moves_go_by_their_names(names):
    records = [dict(zip(names, moves, strict=False)) for moves in GAMES]
    assert slow.moves_of(ttt.read_games(file(json.dumps(records, sort_keys=True))).games) == GAMES


def test_squares_named_a1_to_c3_in_any_other_order_are_asked_about():
    table = pd.DataFrame([list("xobbxbbbb")], columns=[a + n for a in "abc" for n in "123"])
    with pytest.raises(ttt.NotationError, match="letters="):
        ttt.read_boards(table)
    assert ttt.read_boards(table, letters="rows").boards["board"].item() == "XO..X...."
    assert ttt.read_boards(table, letters="columns").boards["board"].item() == "X..OX...."


@pytest.mark.parametrize(
    ("text", "cure", "boards"),
    [
        ("moves,grid\nA1 B1 A2 B2 A3,XXXOO....\n", {"letters": "rows"}, ["XXXOO...."]),
        ("moves,grid\na3 a2 b3 b2 c3,XXXOO....\n", {"letters": "chess"}, ["XXXOO...."]),
        ("moves,winner\n0 3 1 4 2,O\n8 4 7 6 0 2,X\n", {"first": "O"}, ["XXXOO....", "X.O.O.OXX"]),
        ("m1,m2,m3,m4,m5,m6\n0,3,1,4,2,-1\n", {"padding": -1}, ["XXXOO...."]),
    ],
)
def test_a_refusal_shows_the_rows_and_the_option_that_reads_them(text, cure, boards):
    for read in (ttt.read_games, ttt.review):
        with pytest.raises(ttt.NotationError, match=r"line 2, .*, is ") as refusal:
            read(file(text))
        assert (
            cure.items() <= {name: each[0] for name, each in refusal.value.options.items()}.items()
        )
    assert ttt.read_games("file", **cure).games["final_board"].tolist() == boards


def test_one_stray_zero_does_not_settle_the_base_but_the_files_results_do():
    with pytest.raises(ttt.NotationError, match=r"(?s)unfinished.*X wins.*base=0 or base=1"):
        ttt.read_games(file("moves\n1 4 2 5 3\n5 1 3 4 7\n5 0 2\n"))
    read = ttt.read_games(file("moves,winner\n1 4 2 5 3,X\n5 1 3 4 7,X\n5 0 2,O\n"))
    assert (read.games["outcome"].tolist(), len(read.rejected)) == (["X", "X"], 1)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("moves\n3142\n847602\n408217635\n", {}, "lost a leading 0"),
        (
            'crosses,noughts\n"[0, 1, 2]","[3, 4]"\n"[8, 7, 0]","[4, 6, 2]"\n',
            {},
            "one side's moves",
        ),
        ("moves,replies\n0 1 2,3 4\n8 7 0,4 6 2\n", {"columns": "moves"}, "one side's moves"),
        ("g,x_row,x_col,o_row,o_col\nA,3,3,0,0\nA,3,4,0,1\nA,7,1,0,2\n", {}, "two moves"),
        ("mode,turns,slips,late,lost\nlist,7,1,0,0\nlist,9,2,1,0\nlist,6,0,0,0\n", {}, "found no"),
        ('who,moves\n"A,0 3 1 4 2\nB,8 4\n"C,4 0\n', {}, "line 2 of file has a quote"),
        ("Ana: 4, 1, 6, 2, 0, 8, 3\nBen: 5, 4, 7, 8, 2, 0\n", {}, "in place of that colon"),
        ("0,1,2\n3,4,5\n6,7,8\nname,moves\nA,0 3 1 4 2\n", {}, "looks like the header"),
    ],
)
def test_a_file_that_no_option_can_read_gets_its_cause_and_no_advice(text, options, cause):
    with pytest.raises(ttt.DataError, match=cause) as refusal:
        ttt.review(file(text), **options)
    assert not refusal.value.options and "base" not in str(refusal.value)


def log(header):
    rows = [
        f"{game},{ply + 1},{'XO'[ply % 2]},{cell}\n"
        for game, moves in enumerate(GAMES)
        for ply, cell in enumerate(moves)
    ]
    return file(f"{header}\n{''.join(rows)}")


@pytest.mark.parametrize(
    ("header", "cure"),
    [
        ("game,move,player,choice", {"columns": "choice"}),
        ("session,n,player,move", {"game": "session"}),
        ("game,Move #,who,cell", {}),
    ],
)
def test_a_log_with_names_of_its_own(header, cure):
    if cure:
        with pytest.raises(ttt.NotationError) as refusal:
            ttt.read_games(log(header))
        assert refusal.value.options.keys() == cure.keys()
    assert slow.moves_of(ttt.read_games(log(header), **cure).games) == GAMES


def test_a_log_of_one_game_and_boards_in_three_parts():
    assert slow.moves_of(ttt.read_games(file("move,cell\n1,4\n2,0\n3,8\n")).games) == [(4, 0, 8)]
    boards = ttt.read_boards(file("XOO|XX.|X.O\nXXX|OO.|...\n")).boards
    assert boards["board"].tolist() == ["XOOXX.X.O", "XXXOO...."]


def test_a_layout_that_is_stated_in_full_is_read_as_stated():
    file('opening,winner\n"(2, 2)",X\n"(1, 2)",O\n"(3, 1)",X\n')
    read = ttt.read_games("file", columns="opening", base=1)
    assert slow.moves_of(read.games) == [(4,), (1,), (6,)]
    read = ttt.read_games(file("moves\n3142\n"), columns="moves", base=0)
    assert slow.moves_of(read.games) == [(3, 1, 4, 2)]


def test_our_own_table_after_fillna_and_a_trip_through_csv():
    games = ttt.generate_games(start=[4, 1, 3, 2])
    games.fillna(dict.fromkeys(games.filter(like="move_"), 0)).to_csv("file", index=False)
    assert slow.moves_of(ttt.read_games("file").games) == slow.moves_of(games)


@pytest.mark.parametrize(
    ("names", "encoding"), [(["Иван", "Мария", "Пётр"], "cp1251"), (["José", "José"], "cp1252")]
)
def test_names_as_windows_saves_them_need_no_option(names, encoding):
    file("student,moves\n" + "".join(f"{name},0 3 1 4 2\n" for name in names), encoding)
    assert ttt.read_games("file").games["student"].tolist() == names


@pytest.mark.parametrize("labels", [("1 2 3", "ABC"), ("a b c", "123"), ("0 1 2", "012")])
def test_a_grid_with_its_rows_and_columns_named(labels):
    columns, (a, b, c) = labels
    rule = "   ---+---+---"
    lines = [
        f"    {columns}",
        f"{a}   X |   |  ",
        rule,
        f"{b}     | O |  ",
        rule,
        f"{c}     |   | X",
    ]
    assert str(ttt.Board("\n".join(lines))) == "X...O...X"

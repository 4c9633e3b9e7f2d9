"""Files as people really have them."""

import json
import tracemalloc
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import slow

import ttt
from ttt.cli import main

GAME = slow.STANDARD
GAMES = [(0, 3, 1, 4, 2), (8, 4, 7, 6, 0, 2), (4, 0, 8, 2, 1, 7, 6, 3, 5)]
POSITIONS = GAME.positions()


def file(content, name="file"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def coded(boards, marks):
    return "\n".join(",".join(marks["XO.".index(mark)] for mark in board) for board in boards)


def swapped(board):
    return board.translate(str.maketrans("XO", "OX"))


@pytest.mark.parametrize(
    "marks", [("1", "0", "-1"), ("0", "1", "-1"), ("0", "1", "2"), ("1", "0", "2"), ("1", "0", "")]
)
def test_a_coding_that_fits_far_better_is_used(marks):
    read = ttt.read_boards(file(coded(POSITIONS[1::3], marks)))
    assert read.boards["board"].tolist() == POSITIONS[1::3]
    assert f"{marks[0]} for X, {marks[1]} for O" in read.format


def test_a_coding_that_stays_open_is_asked_for_and_marks_settles_it(capsys):
    file(coded(["XO.......", "X...O...."], ("1", "0", "-1")))
    with pytest.raises(ttt.NotationError, match="marks="):
        ttt.read_boards("file")
    read = ttt.read_boards("file", marks={1: "X", 0: "O", -1: "."})
    assert read.boards["board"].tolist() == ["XO.......", "X...O...."]
    assert main(["review", "file", "--marks", "1=X", "0=O", "-1=."]) == 0
    assert "2 boards kept" in capsys.readouterr().out


def test_any_marks_at_all():
    read = ttt.read_boards(file("board\nRB**R****\n"), marks={"R": "X", "B": "O", "*": "."})
    assert read.boards["board"].tolist() == ["XO..X...."]
    with pytest.raises(ValueError, match="marks says"):
        ttt.read_boards("file", marks={"R": "X"})


def test_boards_that_either_side_began():
    file("board,won\nXXXOO....,X\nOOOXX....,O\nXXXOO.O..,X\nXO.......,\nOO.......,\nOOOXX....,X\n")
    with pytest.raises(ttt.NotationError, match='reads well with first="either"'):
        ttt.read_boards("file")
    found = ttt.review("file", first="either", result="won")
    assert found.table["board"].tolist()[:4] == ["XXXOO....", "XXXOO....", "OOOXX.X..", "XO......."]
    assert found.table["began"].tolist() == list("XOOXO")
    assert found.wrong[["line", "right"]].values.tolist() == [[7, "O"]]
    assert found.rejected["reason"].item().startswith("OO....... is impossible")
    assert "1 board, and X is assumed" in found.format


def test_messages_use_the_files_own_marks():
    reason = ttt.read_boards(file("O........\nXX.O.....\n"), first="O").rejected["reason"].item()
    assert reason.startswith("XX.O..... is impossible: X moved first (1 O and 2 X)")


@pytest.mark.parametrize(("name", "options"), [("to_move", {}), ("wer", {"turn": "wer"})])
def test_a_column_says_whose_turn_it_is(name, options):
    file(f"board,{name},best\nXX.OO....,O,5\nXX.OO....,X,2\nX...O...X,O,1\n")
    found = ttt.review("file", best_move="best", base=0, **options)
    assert (found.table["began"].tolist(), len(found.wrong)) == (["O", "X", "X"], 0)


def test_a_turn_that_the_board_rules_out():
    read = ttt.read_boards(file("board,wer\nX........,X\nX........,O\n"), turn="wer")
    assert read.rejected["reason"].item() == "X cannot be the side to move on X........"


def test_games_that_either_side_began():
    file("moves,won\nX0 O3 X1 O4 X2,X\nO0 X3 O1 X4 O2,O\n0 3 1 4 2,O\nO0 X3 O1 X4 O2,X\nO0 O3,\n")
    found = ttt.review("file", first="either", result="won")
    assert found.table["began"].astype(object).fillna("?").tolist() == ["X", "O", "?", "O"]
    assert (found.wrong["line"].tolist(), "out of turn" in found.rejected["reason"].item()) == (
        [5],
        True,
    )


def test_solving_a_board_that_o_began(capsys):
    with pytest.raises(ttt.IllegalBoardError, match='first="O"'):
        ttt.solve("..O.O..X.")
    solution = ttt.solve("..O.O..X.", first="O")
    assert (solution.value, solution.fastest_moves, solution.plies_left) == (-1, (6,), 4)
    assert (str(solution.board), solution.board.turn) == ("..O.O..X.", "X")
    ends = [row[1] for row in GAME.games(GAME.play(swapped("..O.O..X."), 6))]
    assert solution.moves.loc[6, ["x_wins", "o_wins"]].tolist() == [*map(ends.count, "OX")]
    assert main(["solve", "..O.O..X.", "--first", "o"]) == 0
    assert "X to move. With perfect play: O wins in 4 plies" in capsys.readouterr().out


@pytest.mark.parametrize(
    "labels",
    ["positive negative draw playing", "X O draw false", "1 2 0 -1", "x o tie in_progress"],
)
def test_correct_labels_are_not_called_wrong(labels):
    boards = ["XXXOO....", "XX.OOOX..", "XOXXOOOXX", "X........"]
    assert ttt.review(pd.DataFrame({"board": boards, "is": labels.split()}), result="is").passed


def test_a_label_that_is_called_wrong_says_how_it_was_read():
    found = ttt.review(
        pd.DataFrame({"board": ["XXXOO...."] * 2, "is": ["X", "cross"]}), result="is"
    )
    assert "'cross' is not understood, 'X' is X." in found.format


@pytest.mark.parametrize("joint", [";", ",", " ", "-"])
def test_two_best_moves_are_no_row_and_column(joint):
    boards = [each for each in POSITIONS[300::40] if len(GAME.best_moves(each)) == 2]
    best = [joint.join(map(str, GAME.best_moves(each))) for each in boards]
    assert ttt.review(pd.DataFrame({"board": boards, "best": best}), best_move="best").passed


def long_form():
    rows = [
        (f"g{game}", ply + 1, "XO"[ply % 2], cell, cell // 3, cell % 3, f"p{game}")
        for game, moves in enumerate(GAMES)
        for ply, cell in enumerate(moves)
    ]
    return pd.DataFrame(rows, columns=["game_id", "turn", "player", "cell", "row", "col", "pupil"])


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (lambda log: log.drop(columns=["row", "col"]), {}),
        (lambda log: log.drop(columns=["cell", "turn"]), {}),
        (lambda log: log.sort_values(["turn", "game_id"], ascending=[False, True]), {}),
        (lambda log: log.assign(game_id=log["game_id"].where(log["turn"] == 1)), {}),
        (lambda log: log.rename(columns={"game_id": "Partie"}), {"game": "Partie"}),
        (
            lambda log: log[["pupil", "cell"]].rename(columns={"cell": "Feld"}),
            {"game": "pupil", "columns": "Feld"},
        ),
    ],
)
def test_one_move_in_each_row(shape, options):
    log = shape(long_form())
    log.to_csv("log.csv", index=False)
    log.to_json("log.jsonl", orient="records", lines=True)
    for name in ("log.csv", "log.jsonl"):
        games = ttt.read_games(name, **options).games.sort_values("pupil")
        assert (slow.moves_of(games), games["pupil"].tolist()) == (GAMES, ["p0", "p1", "p2"])


def test_moves_in_rows_of_unnamed_games_ask_for_the_column():
    with pytest.raises(ttt.NotationError, match=r"each row is one move.*game="):
        ttt.read_games(long_form().rename(columns={"game_id": "Partie"}))


@pytest.mark.parametrize(
    "written",
    [
        lambda moves: json.dumps({"moves": [{"row": n // 3 + 1, "col": n % 3 + 1} for n in moves]}),
        lambda moves: json.dumps(
            {"moves": [{"side": "XO"[i % 2], "cell": n} for i, n in enumerate(moves)]}
        ),
        lambda moves: str([(["ann", "bob"][i % 2], divmod(n, 3)) for i, n in enumerate(moves)]),
        lambda moves: str([("XO"[i % 2], n) for i, n in enumerate(moves)]),
        lambda moves: " ".join(f"{i}. {'abc'[n % 3]}{n // 3 + 1}" for i, n in enumerate(moves, 1)),
        lambda moves: " ".join(f"{i}) {n}" for i, n in enumerate(moves, 1)),
    ],
)
def test_moves_with_more_written_round_them(written):
    for games in (GAMES, GAMES[2:]):
        read = ttt.read_games(file("\n".join(map(written, games))))
        assert (slow.moves_of(read.games), len(read.rejected)) == (games, 0)


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        (",".join("01" * 9) + "\n" + ",".join("10" * 9), "plane of cells for each side"),
        ("Board,Result\nX,X,X,O,O, , , , ,X\n", "header of file has 2 names"),
        ("moves,winner\n0,3,1,4,2,X\n", "header of file has 2 names"),
        (json.dumps({"X        ": {"4": 0.5}}), "players.from_scores"),
        (json.dumps({"('X        ', 4)": 0.5}), "players.from_scores"),
        ("who,goals,fouls,cards\nA,7,1,0\nB,9,0,0\n", "found no 3x3k3 games or boards"),
    ],
)
def test_a_layout_that_is_not_read_is_named(content, layout):
    with pytest.raises(ttt.DataError, match=layout):
        ttt.review(file(content))


@pytest.mark.parametrize("note", ["a, " * 1500, "line\n" * 120, "line, line\n" * 400, "BZh9"])
def test_any_note_in_quotes(note):
    log = pd.DataFrame({"BZh9 note": [note, "b"], "moves": ["0 3 1 4 2", "8 4"]})
    read = ttt.read_games(file(log.to_csv(index=False)))
    assert read.games["BZh9 note"].tolist() == [note.strip(), "b"]


def test_arff_with_escapes_and_comments():
    head = "".join(f"@attribute c{n} {{x,o,b}} % cell\n" for n in range(9))
    rows = 'x,x,x,o,o,b,b,b,b,\'it\\\'s 5%, "won"\' % by X\n% more\nx,b,b,b,b,b,b,b,b, "b"\n'
    read = ttt.read_boards(
        file(f"@relation r\n{head}@attribute 'a\\'s' string\n@data % rows\n{rows}")
    )
    assert read.boards["a's"].tolist() == ['it\'s 5%, "won"', "b"]
    assert (read.lines.tolist(), "empty" in read.format) == ([13, 15], False)


def test_markdown_fences_are_no_rows():
    read = ttt.read_games(file("```csv\nwho,moves\nA,0 3 1 4 2\n```\n"))
    assert (read.lines.tolist(), len(read.rejected), "empty" in read.format) == ([3], 0, False)


def test_our_own_games_that_never_use_cell_0():
    games = ttt.generate_games(start=[4, 1, 3, 2, 5])
    games.to_csv("own.csv")
    for source in (games, "own.csv"):
        assert ttt.review(source).table["final_board"].tolist() == [".OOXXX..."]


def workbook(formatted):
    book = openpyxl.Workbook()
    book.active.append(["moves"])
    book.active.append(["0 4 8"])
    book.active.sheet_state = "hidden"
    shown = book.create_sheet("shown")
    for row in (["moves"], [], ["8 0"]):
        shown.append(row)
    shown[formatted].font = openpyxl.styles.Font(bold=True)
    book.active = 1
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize("formatted", ["XFD1", "CL1048576"])
def test_the_visible_sheet_however_far_its_formatting_goes(formatted):
    read = ttt.read_games(workbook(formatted))
    assert (slow.moves_of(read.games), read.lines.tolist()) == ([(8, 0)], [3])
    assert "1 empty row" in read.format


def test_scattered_json_is_refused_before_it_becomes_a_table():
    records = [{f"key{n}": "0 4"} for n in range(8000)]
    tracemalloc.start()
    for content in ("\n".join(map(json.dumps, records)), json.dumps(records[:999] * 8)):
        with pytest.raises(ttt.TooLargeError):
            ttt.read_games(file(content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_a_long_run_of_spaces_between_moves():
    read = ttt.read_games(file("who,moves\nA,0 3" + " " * 10_000 + "1 4 2\nB,8 4\n"))
    assert slow.moves_of(read.games) == [(0, 3, 1, 4, 2), (8, 4)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_that_need_no_option(encoding):
    read = ttt.read_games(file("who,moves\nJoão,0 3 1 4 2\n".encode(encoding)))
    assert read.games["who"].item() == "João"


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Мария"), ("shift_jis", "やまだ、太郎"), ("cp850", "Jürgen")]
)
def test_other_encodings_are_named(encoding, name):
    file(f"who,moves\n{name},0 3 1 4 2\n".encode(encoding))
    assert ttt.read_games("file", encoding=encoding).games["who"].item() == name
    try:
        told = ttt.read_games("file").format
    except ttt.DataError as error:
        told = str(error)
    assert "encoding=" in told


def test_a_log_that_lacks_its_cells_is_not_read_as_lists_of_moves():
    with pytest.raises(ttt.NotationError, match="no column looks like its cell"):
        ttt.review(file(long_form()[["game_id", "turn", "player"]].to_csv(index=False)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("day,round,cell\nMo,1,4\nMo,1,0\nMo,2,8\nMo,2,0\nTu,1,8\nTu,1,2\n", "not together"),
        ("game,ply,cell\n1,1,4\n1,2,0\n1,4,8\n2,1,8\n2,2,0\n", "skip or repeat"),
        ("game,ply,cell\n1,2,4\n1,3,0\n2,1,8\n2,2,0\n2,3,\n", "skip or repeat"),
    ],
)
def test_rows_that_may_not_be_one_whole_game(content, cause):
    read = ttt.read_games(file(content))
    assert (slow.moves_of(read.games), cause in read.rejected["reason"].item()) == ([(8, 0)], True)


def test_a_log_of_x_and_y_with_a_number_for_each_pair_of_moves():
    read = ttt.read_games(file("game,turn,x,y\n1,1,1,0\n1,1,0,2\n1,2,2,1\n2,1,0,1\n"))
    assert slow.moves_of(read.games) == [(1, 6, 5), (3,)]
    assert "its row in 'y'" in read.format

import bz2
import gzip
import json
import lzma
import zipfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import pandas as pd
import pytest
import slow
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from strategies import played

import ttt

GAME = slow.STANDARD
GAMES = [(0, 3, 1, 4, 2), (4, 0, 8, 2, 1, 7, 6, 3, 5), (0, 3, 1, 4, 8, 5), (8, 4)]
ENDGAMES = [text for text in GAME.positions() if GAME.outcome(text)]
CELLS = {
    "0-8": str,
    "1-9": lambda cell: str(cell + 1),
    "floats": lambda cell: f"{cell}.0",
    "dashed pairs": lambda cell: f"{cell // 3}-{cell % 3}",
    "bracketed pairs": lambda cell: f"({cell // 3 + 1}, {cell % 3 + 1})",
    "letters": lambda cell: f"{'ABC'[cell % 3]}{cell // 3 + 1}",
}
LISTS = {
    "spaces": " ".join,
    "commas": ",".join,
    "brackets": lambda tokens: f"[{', '.join(tokens)}]",
    "dashes": "-".join,
    "bare": "".join,
}
CONTAINERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "eu.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", encoding="cp1252"),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False, lineterminator="\r\n"),
    "titled.csv": lambda frame, path: Path(path).write_text(
        "Club night\n\n" + frame.to_csv(index=False).replace("\n", "\n\n"), "utf-8-sig"
    ),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "columns.json": lambda frame, path: frame.to_json(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
in_one_folder = settings(suppress_health_check=list(HealthCheck))


def file(content):
    Path("file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "file"


def saved(frame, container):
    CONTAINERS[container](frame, f"saved.{container}")
    return f"saved.{container}"


def pick(options):
    return st.sampled_from(list(options))


@in_one_folder
@given(
    st.lists(played(GAME, 1), max_size=8),
    pick(CELLS),
    pick([*LISTS, "", "?", "-", "---", "NaN"]),
    pick(CONTAINERS),
)
def test_any_games_in_any_form_read_back(more, cells, form, container):
    if form in ("dashes", "bare") and cells not in ("0-8", "1-9", "letters"):
        form = "spaces"
    games = [*more, *GAMES]
    tokens = [[CELLS[cells](cell) for cell in game] for game in games]
    if form in LISTS:
        frame = pd.DataFrame({"Moves": map(LISTS[form], tokens)})
    else:
        frame = pd.DataFrame([(row + [form] * 9)[:9] for row in tokens])
        frame = frame.rename(columns=lambda n: f"Move {n + 1}")
    frame["who"] = "Zoë, the 1st"
    read = ttt.read_games(saved(frame, container))
    assert (slow.moves_of(read.games), len(read.rejected)) == (games, 0)
    assert set(read.games["who"]) == {"Zoë, the 1st"}


@in_one_folder
@given(
    st.lists(pick(GAME.positions()[1:]), max_size=8),
    pick([("x", "o", "b"), ("X", "O", ""), ("+1", "-1", "0"), ("1", "2", "0"), ("2", "1", "0")]),
    st.booleans(),
    pick(CONTAINERS),
)
def test_any_boards_in_any_form_read_back(more, marks, in_one_field, container):
    boards = [*more, "XXXOO....", "....X...."]
    rows = [[marks["XO.".index(mark)] for mark in board] for board in boards]
    frame = pd.DataFrame(rows, columns=["TL", "TM", "TR", "ML", "MM", "MR", "BL", "BM", "BR"])
    if in_one_field:
        joint = " " if marks[0] == "+1" else ""
        frame = pd.DataFrame({"board": [joint.join(mark or " " for mark in row) for row in rows]})
    read = ttt.read_boards(saved(frame.assign(note="ok"), container))
    assert (read.boards["board"].tolist(), len(read.rejected)) == (boards, 0)


SEEDS = [b"moves,who\n0 3 1,a\n", b'[{"moves": [0, 4]}]', b"x,x,x,o,o,b,b,b,b\n", b'{"a": 1}\n{']
SEEDS += [b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe", b"@data\n", b"1,2,3\n", b""]
NOISE = st.binary(max_size=40) | st.text('0123489xob,;-[]{}"\n ?.', max_size=60).map(str.encode)


@in_one_folder
@given(pick(SEEDS), NOISE, st.integers(0, 20))
def test_arbitrary_bytes_give_a_result_or_our_error(seed, noise, place):
    for read in (ttt.read_games, ttt.read_boards):
        with suppress(ttt.DataError, ttt.NotationError, ttt.TooLargeError):
            found = read(file(seed[:place] + noise + seed[place:]))
            assert not set(found.lines) & set(found.rejected["line"])


def test_the_columns_are_those_of_the_generated_table(games):
    sample = games.iloc[::251].reset_index(drop=True)
    read = ttt.read_games(saved(sample.filter(like="move_"), "csv"))
    pd.testing.assert_frame_equal(read.games.iloc[:, :-1], sample.iloc[:, :-1])
    assert "file_outcome" in ttt.read_games(sample.assign(outcome="won")).games


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[0, 3, 1, 4, 2]\n[8, 4]\n", ["03142", "84"]),
        ("0,3,1,4,2\n8,4\n", ["03142", "84"]),
        ("03142\n84\n", ["03142", "84"]),
        ("0,0 1,0 0,1\n2,2 1,1\n", ["031", "84"]),
        ("1,2,3,4,5,6,7,8,9,Winner\n1,4,2,5,3,,,,,1\n9,5,,,,,,,,\n", ["03142", "84"]),
        (",0,1,2,3,4\n0,0,3,1,4,2\n1,8,4,,,\n", ["03142", "84"]),
        ("id,moves,game\n1,5,03142\n2,9,408217635\n", ["03142", "408217635"]),
        ("a,4\nb,0 3 1 4 2\n", ["4", "03142"]),
        ("0 3 1 4 2 X\n0 3 1 4 8 5 O\n", ["03142", "031485"]),
        ("m1;m2;m3\n4,0;0,0;8,0\n1,0;2,0;0,0\n", ["408", "120"]),
        (json.dumps({"moves": [0, 3, 1, 4, 2]}), ["03142"]),
        (json.dumps({"games": [[[0, 0], [1, 1]], [[2, 2]]]}), ["04", "8"]),
    ],
)
def test_games_with_few_clues(content, expected):
    read = ttt.read_games(file(content))
    assert ["".join(map(str, moves)) for moves in slow.moves_of(read.games)] == expected
    assert read.rejected.empty


def test_each_bad_row_has_its_line_text_and_reason():
    lines = [
        "Log",
        "m1,m2,m3,m4,m5,m6,note",
        '0,3,1,4,2,?,"two\nlines"',
        "",
        "4,0,8,?,?,?,",
        "4,0,4,1,?,?,",
    ]
    lines += [
        "0,3,1,4,2,5,",
        "0,12,?,?,?,?,",
        "0,?,1,?,?,?,",
        "0,oops,,,,,",
        ",,,,,,hi",
    ]
    read = ttt.read_games(file("\n".join(lines)), base=0)
    causes = ["taken", "went on", "off the board", "gap", "cannot be read", "no moves"]
    assert read.lines.tolist() == [3, 6]
    assert read.rejected["line"].tolist() == list(range(7, 13))
    assert read.rejected["text"].tolist() == lines[5:]
    assert all(cause in why for cause, why in zip(causes, read.rejected["reason"], strict=True))
    assert "'Log'" in read.format and "1 empty row" in read.format
    assert "1 unfinished game left out" in str(ttt.by_length(read.games))


@pytest.mark.parametrize(
    ("read", "content", "option", "column", "expected"),
    [
        (ttt.read_games, "1 4 2 5 3\n", {"base": 1}, "final_board", "XXXOO...."),
        (ttt.read_boards, "1,2,0,0,0,0,0,0,0\n", {"x": 2}, "board", "OX......."),
        (ttt.read_games, "0,1,2,3,4\n4,0,8,1,2\n", {"header": True}, "final_board", "OOX.X...X"),
        (ttt.read_games, "a,b\n0 3 1 4 2,8 3 1 4 0\n", {"columns": "a"}, "outcome", "X"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    read, content, option, column, expected
):
    with pytest.raises(ttt.NotationError, match=f"{next(iter(option))}="):
        read(file(content))
    table = next(iter(vars(read("file", **option)).values()))
    assert table[column].tolist() == [expected]


def test_files_in_which_o_starts():
    for read, content in [
        (ttt.read_games, "Move 1-O,Move 2-X,Move 3-O\n0,4,8\n"),
        (ttt.read_games, "O0 X4 O8\n"),
        (ttt.read_boards, "O...X...O\n"),
    ]:
        with pytest.raises(ttt.NotationError, match='reads well with first="O"'):
            read(file(content))
        found = read("file", first="O")
        assert "X...O...X" in next(iter(vars(found).values())).to_string()
        assert "swapped" in found.format


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: "\n".join(rows),
        lambda rows: "\n".join(["a,b,c,d,e,f,g,h,i,class", *rows]),
        lambda rows: "\n".join([",0,1,2,3,4,5,6,7,8,9", *(f"{n},{r}" for n, r in enumerate(rows))]),
        lambda rows: "\n".join(rows).replace(",", " "),
        lambda rows: "\n".join(rows).replace(",", ", ").upper(),
        lambda rows: gzip.compress("\n".join(rows).encode()),
        lambda rows: "\n".join(
            [
                "% endgames",
                "@relation t",
                *(f"@attribute 'c-{n}' {{b,o,x}}" for n in "abcdefghij"),
                "@data",
                *rows,
            ]
        ),
    ],
)
def test_the_endgame_set_in_its_usual_forms(form):
    rows = [",".join([*text.lower().replace(".", "b"), "positive"]) for text in ENDGAMES]
    boards = ttt.read_boards(file(form(rows))).boards
    expected = ttt.generate_positions().set_index("board").loc[ENDGAMES].reset_index()
    pd.testing.assert_frame_equal(boards[expected.columns], expected)


def test_other_rules():
    rules = ttt.Rules(3, 4, 3, misere=True)
    read = ttt.read_games(file("0 11 1 10 2\n"), rules)
    assert read.games["outcome"].item() == slow.Game(*astuple(rules)).outcome("XXX.......OO") == "O"
    assert ttt.read_boards(file("XXX./..../..OO\n"), rules).boards["outcome"].item() == "O"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        ("city,people\nOslo,709037\nBern,134794\n", "found no"),
        ("name,maths,english,art\nA,7,8,9\nB,5,6,4\n", "columns="),
    ],
)
@pytest.mark.parametrize("read", [ttt.read_games, ttt.read_boards])
def test_unusable_files(read, content, message):
    with pytest.raises(ttt.DataError, match=message):
        read(file(content))


def test_the_size_limit_applies_after_decompression():
    packed = file(gzip.compress(b"0 3 1 4 2\n" * 100_000))
    with pytest.raises(ttt.TooLargeError, match="max_bytes"):
        ttt.read_games(packed, max_bytes=500_000)


@pytest.mark.parametrize("name", ["{row}-{col}-square", "{row[0]}{col[0]}"])
def test_columns_named_after_their_squares_may_come_in_any_order(name):
    rows, cols = ("top", "middle", "bottom"), ("left", "middle", "right")
    names = [name.format(row=row, col=col) for row in rows for col in cols]
    frame = pd.DataFrame([list("xobbxbbbb")], columns=names).sort_index(axis="columns")
    assert ttt.read_boards(frame).boards["board"].tolist() == ["XO..X...."]


def zipped(content):
    with zipfile.ZipFile("packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("games.txt", content)
    return Path("packed.zip").read_bytes()


@pytest.mark.parametrize(
    ("name", "pack"),
    [("gzip", gzip.compress), ("bzip2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)],
)
def test_compressed_files(name, pack):
    read = ttt.read_games(file(pack(b"0 3 1 4 2\n8 4\n")))
    assert slow.moves_of(read.games) == [(0, 3, 1, 4, 2), (8, 4)]
    assert f"Compressed with {name}." in read.format


@pytest.mark.parametrize(
    ("letters", "moves"), [("columns", (0, 1, 5)), ("chess", (6, 7, 5)), ("rows", (0, 3, 7))]
)
def test_each_meaning_of_a1(letters, moves):
    assert slow.moves_of(ttt.read_games(file("a1 b1 c2\n"), letters=letters).games) == [moves]


@pytest.mark.parametrize(("order", "moves"), [("row-col", (1, 6)), ("col-row", (3, 2))])
def test_the_header_says_which_of_a_pair_comes_first(order, moves):
    content = f"Move 1 ({order}),Move 2 ({order})\n0-1,2-0\n"
    assert slow.moves_of(ttt.read_games(file(content)).games) == [moves]


@pytest.mark.parametrize("padding", [-1, "-1", [-1, 99]])
def test_the_users_own_padding(padding):
    content = "m1,m2,m3\n0,4,8\n8,4,-1\n"
    assert "padding=-1" in ttt.read_games(file(content)).rejected["reason"].item()
    assert slow.moves_of(ttt.read_games("file", padding=padding).games) == [(0, 4, 8), (8, 4)]


def test_choosing_a_sheet():
    with pd.ExcelWriter("week.xlsx") as book:
        for day, moves in {"Monday": "0 4 8", "Friday": "8 1 0"}.items():
            pd.DataFrame({"moves": [moves]}).to_excel(book, sheet_name=day, index=False)
    assert slow.moves_of(ttt.read_games("week.xlsx").games) == [(0, 4, 8)]
    assert slow.moves_of(ttt.read_games("week.xlsx", sheet="Friday").games) == [(8, 1, 0)]
    with pytest.raises(ttt.DataError, match="it has Monday, Friday"):
        ttt.read_games("week.xlsx", sheet="Sunday")


@pytest.mark.parametrize(("x", "board"), [(None, "XO......."), (-1, "OX.......")])
def test_minus_one_may_stand_for_x(x, board):
    assert ttt.read_boards(file("1,-1,0,0,0,0,0,0,0\n"), x=x).boards["board"].item() == board


def test_a_label_after_unnamed_moves_is_no_move():
    read = ttt.read_games(file("0,3,1,4,2,,,1\n0,3,1,4,8,5,,2\n4,0,8,2,1,7,6,0\n"))
    assert slow.moves_of(read.games) == [(0, 3, 1, 4, 2), (0, 3, 1, 4, 8, 5), (4, 0, 8, 2, 1, 7, 6)]
    assert read.games["column_8"].tolist() == [1, 2, 0]


def test_our_own_parquet_is_checked_even_when_it_is_compressed():
    content = ttt.save_games(ttt.generate_games(start=[0, 3, 1, 4]), "g.parquet").read_bytes()
    Path("g.parquet.gz").write_bytes(gzip.compress(content.replace(b"3x3k3", b"4x4k3")))
    with pytest.raises(ttt.DataError, match="checksum"):
        ttt.read_games("g.parquet.gz")

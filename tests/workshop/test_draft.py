import pytest

from ribbit.errors import RibbitError
from ribbit.workshop.draft import Draft


@pytest.fixture
def path(write):
    return write("one\n")


def test_a_save_keeps_line_ends_and_permissions_and_leaves_nothing_behind(path):
    path.write_bytes(b"# note\r\none\r\n")
    path.chmod(0o640)
    mode, draft = path.stat().st_mode, Draft(path)
    draft.edit(draft.text + "two\n")
    draft.save()
    assert (path.read_bytes(), path.stat().st_mode) == (b"# note\r\none\r\ntwo\r\n", mode)
    assert list(path.parent.iterdir()) == [path] and not draft.unsaved


def test_a_save_elsewhere_is_taken_in(path):
    draft = Draft(path)
    path.write_text("theirs\n")
    draft.look()
    assert (draft.text, draft.unsaved) == ("theirs\n", False)


def test_a_save_elsewhere_is_overwritten_only_once_that_very_text_has_been_seen(path):
    draft = Draft(path)
    draft.edit("mine\n")
    path.write_text("theirs\n")
    draft.save()
    assert draft.in_conflict and path.read_text() == "theirs\n"
    path.write_text("later\n")
    draft.save(over="theirs\n")
    assert draft.in_conflict and path.read_text() == "later\n"
    draft.save(over="later\n")
    assert not draft.in_conflict and path.read_text() == "mine\n"


def test_typing_that_crossed_a_save_elsewhere_is_a_conflict(path):
    draft = Draft(path)
    path.write_text("theirs\n")
    draft.look()
    draft.edit("one more\n", base="one\n")
    assert draft.in_conflict


def test_unsaved_text_is_recovered_and_still_knows_what_it_began_from(path):
    Draft(path).edit("mine\n")
    assert (Draft(path).text, Draft(path).in_conflict) == ("mine\n", False)
    path.write_text("theirs\n")
    draft = Draft(path)
    assert draft.text == "mine\n" and draft.in_conflict
    draft.revert()
    assert Draft(path).text == "theirs\n" and list(path.parent.iterdir()) == [path]


def test_a_copy_replaces_no_file(path, write):
    taken = write("kept\n", "game-copy.yaml")
    assert Draft(path).save_copy().name == "game-copy2.yaml" and taken.read_text() == "kept\n"


def test_a_file_that_is_gone_is_written_again_but_one_that_cannot_be_read_is_left(path):
    draft = Draft(path)
    path.unlink()
    draft.look()
    assert draft.unsaved and draft.text == "one\n"
    draft.save()
    assert path.read_text() == "one\n"
    path.write_bytes(b"PK\x03\x04")
    with pytest.raises(RibbitError, match="left as it is"):
        draft.save()
    assert path.read_bytes() == b"PK\x03\x04"

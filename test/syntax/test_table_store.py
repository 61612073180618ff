"""The file of prebuilt tables."""

import pytest

from pyopt.syntax import table_store

TABLES = {"a1": (0, [{"x": 1}]), "b2": (1, [{"y": -1}])}


@pytest.fixture
def look_up(tmp_path, monkeypatch):
    def in_file(data):
        (tmp_path / "tables.bin").write_bytes(data)
        table_store._prebuilt_index.cache_clear()
        return [table_store._prebuilt(key) for key in (*TABLES, "c3")]

    monkeypatch.setattr(table_store, "PREBUILT", str(tmp_path / "tables.bin"))
    yield in_file
    table_store._prebuilt_index.cache_clear()


def test_each_table_is_found_by_its_key(look_up):
    assert look_up(table_store.bundle(TABLES)) == [*TABLES.values(), None]


def test_damage_loses_tables_and_changes_none(look_up):
    data = table_store.bundle(TABLES)
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :]):
            assert all(found in (None, table) for found, table in zip(look_up(damaged), TABLES.values()))

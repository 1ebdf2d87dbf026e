from bakeoff.registry.fingerprint import package_hash


def test_a_namespace_packages_hash_follows_its_code_and_not_the_import_path(tmp_path, monkeypatch):
    (tmp_path / "spread_out").mkdir()
    (tmp_path / "spread_out" / "part.py").write_text("A = 1")
    monkeypatch.syspath_prepend(tmp_path)
    once = package_hash("spread_out")
    monkeypatch.syspath_prepend(tmp_path)
    assert package_hash("spread_out") == once
    (tmp_path / "spread_out" / "part.py").write_text("A = 2")
    assert package_hash("spread_out") != once

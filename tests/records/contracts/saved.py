from recon.records.contracts import load_contracts

HEAD = 'carrier = "ACME"\nname = "Acme Freight Lines"\ncurrency = "USD"\n'


def load(root, files):
    folder = root / "contracts"
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_contracts(folder, root)


def only_problem(root, files):
    (problem,) = load(root, files)[1]
    return str(problem)

"""The store and the lake as they were, to return to."""

import copy


class SavedStore:
    def __init__(self, sandbox, memory):
        own = {name: value for name, value in vars(memory).items() if name not in ("lock", "_event_numbers")}
        self._memory = copy.deepcopy(own)
        self._writes = copy.deepcopy(sandbox._writes)

    def load(self, sandbox, memory):
        vars(memory).update(copy.deepcopy(self._memory))
        sandbox._writes = copy.deepcopy(self._writes)
        sandbox.calls.clear()
        sandbox.heal()


class SavedLake:
    """Only the files that have changed are read or written, since each takes a request to moto."""

    def __init__(self, root):
        self._root, self._contents = root, {}
        self._files = self._read()

    def load(self):
        files = self._read()
        self._root.delete(files.keys() - self._files.keys())
        for path, data in self._files.items() - files.items():
            self._root.write(path, data)

    def holds(self, text, readable):
        return any(text in path + readable(data) for path, data in self._read().items())

    def _read(self):
        files = [file for file in self._root.walk() if not file.path.startswith("leases/")]
        self._contents |= {file: self._root.read(file.path) for file in files if file not in self._contents}
        return {file.path: self._contents[file] for file in files}

"""Writing a recipe's samples to disk, on several cores."""

from pathlib import Path

from tqdm import tqdm

from stc.core.errors import UsageError
from stc.core.files import require_empty, write_atomically
from stc.core.parallel import Shard, map_processes
from stc.core.recipes import RECIPE_FILE, load_recipe, save_recipe
from stc.data import crop_list
from stc.synth.outputs import FolderOutput, LmdbOutput, Stored, encode
from stc.synth.synthesizer import RECIPES, Synthesizer


class Job:
    def __init__(self, synthesizer: Synthesizer, folder: Path, lmdb: bool = False, shard: Shard | None = None) -> None:
        if lmdb and synthesizer.makes_scenes:
            raise UsageError("An LMDB holds crops, and this recipe makes scenes. Use --format folder.")
        self._synthesizer, self._folder, self._shard = synthesizer, folder, shard or Shard()
        self._output = (
            LmdbOutput(folder, self._shard)
            if lmdb
            else FolderOutput(folder, self._shard, synthesizer.makes_scenes, len(synthesizer))
        )

    def run(self, workers: int = 1, resume: bool = False) -> int:
        """Returns how many samples were added."""
        self._claim(resume)
        wanted, done = self._shard.of(len(self._synthesizer)), self._output.resume()
        size = 8 if self._synthesizer.makes_scenes else 200
        chunks = [wanted[start : start + size] for start in range(done, len(wanted), size)]
        with tqdm(total=len(wanted), initial=done, unit="image", disable=None, delay=1) as bar:
            for batch in map_processes(self.render, chunks, min(workers, len(chunks))):
                self._output.append(batch)
                bar.update(len(batch))
        self._output.finish()
        if not self._synthesizer.makes_scenes:
            self._write_dictionary()
        return len(wanted) - done

    def _claim(self, resume: bool) -> None:
        """A folder is used only if it is empty, or holds this very job: another shard's part, or its own to resume."""
        settings, stored = self._synthesizer.engine.settings, self._folder / RECIPE_FILE
        sharded = self._shard.total > 1
        try:
            require_empty(self._folder, "Choose another --out, or finish its job by adding --resume.")
        except UsageError:
            if not stored.is_file() or not (resume or (sharded and not self._output.started())):
                raise
            # Over its base, which supplies any key that is newer than the folder.
            before, now = load_recipe(stored, RECIPES), settings.model_dump(mode="json")
            if not sharded and before.get("count", 0) <= now["count"]:  # a set can grow
                before["count"] = now["count"]
            if changed := [key for key in now if before.get(key) != now[key]]:
                raise UsageError(
                    f"{self._folder} was made with another {', '.join(changed)}. Choose another --out."
                ) from None
            if self._output.is_foreign():
                raise UsageError(
                    f"{self._folder} was made with another --format or --shard. Choose another --out."
                ) from None
        self._folder.mkdir(parents=True, exist_ok=True)
        save_recipe(settings, self._folder)

    def render(self, indices: range) -> list[Stored]:
        """Stage by stage, which is a fifth faster than sample by sample: each stage's code stays in the cache."""
        engine = self._synthesizer.engine
        samples = [engine[index] for index in indices]
        files = [encode(sample, engine.settings.jpeg_quality) for sample in samples]
        return list(map(self._output.store, indices, samples, files, strict=True))

    def _write_dictionary(self) -> None:
        characters = self._synthesizer.engine.charset or sorted({c for text in self._output.texts() for c in text})
        write_atomically(self._folder / crop_list.DICTIONARY, crop_list.dictionary(characters))

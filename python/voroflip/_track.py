"""The commands `track` and `info`."""

from ._commands import Command, Input, Option, Path
from ._run import Run, scratch_if


def track(inputs: Input, output: Path | None = None, **options: Option) -> Run:
    """Follows droplets and their neighbours through frames, as `voroflip track` does.

    `inputs` is an array, a list with an array for each frame, a path or pattern, or a list of
    paths. The run is written to `output`, or else to a temporary file that lasts as long as the
    result does. The options are the command's, with _ for -:

        track(density, dim=2, threshold=16, below=True, periodic="x", mask=fluid)
    """
    if output is None and options.get("resume"):
        raise ValueError("resume needs output, the name of the run to go on with")
    command = Command("track")
    command.add_inputs(inputs, options)
    with scratch_if(output is None) as scratch:
        path = scratch.folder / "run.h5" if scratch else output
        command.add_options({**options, "output": path})
        summary = command.run()
        assert path is not None
        return Run(path, scratch, summary)


def info(inputs: Input, **options: Option) -> dict[str, str]:
    """What an input holds and how `track` would read it, as `voroflip info` shows."""
    command = Command("info")
    command.add_inputs(inputs, options)
    command.add_options(options)
    return command.run()

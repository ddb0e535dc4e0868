"""Times `render` beside VTK's CPU ray caster: time_render.py VOROFLIP [SIDE]

Needs numpy, vtk and, with no display, OSMesa. Both draw the same orbit of a SIDE^3 foam at
1920x1080, with the same camera and transfer function, shading, trilinear samples one site apart
and one ray for each pixel. Prints CPU milliseconds on one thread for a picture, once the volume
is loaded; only voroflip's include saving it. For a surface, VTK gets a step in opacity.
"""

import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import vtkmodules.vtkRenderingOpenGL2
import vtkmodules.vtkRenderingVolumeOpenGL2  # noqa: F401
from vtkmodules import vtkCommonDataModel, vtkRenderingCore, vtkRenderingVolume
from vtkmodules.util.numpy_support import numpy_to_vtk

WIDTH, HEIGHT = 1920, 1080
PICTURES = 3
AZIMUTH, ELEVATION, ANGLE = 32, 22, 25
LOW, HIGH = 64, 255  # the values from which and to which colour and opacity rise
COLOURS = {LOW: (0, 0.45, 0.7), HIGH: (0.9, 0.6, 0)}
# The opacity of one site that holds the highest value; None is a surface.
LOOKS = {"surface": None, "opaque fog": 1.0, "dense fog": 0.1, "thin fog": 0.01}


def make_foam(tool: str, side: int, folder: Path) -> Path:
    """Bytes, which VTK draws fastest."""
    path = folder / "foam.npy"
    size = "x".join([str(side)] * 3)
    words = [tool, "synth", "-o", str(path), "--size", size, "--spacing", "32", "--frames", "1"]
    subprocess.run(words, check=True, capture_output=True)
    np.save(path, ((np.load(path).reshape(side, side, side) + 1) * 127.5).astype(np.uint8))
    return path


def time_voroflip(tool: str, foam: Path, opacity: float | None) -> float:
    colours = ", ".join(f"{at}: {r} {g} {b}" for at, (r, g, b) in COLOURS.items())
    words = [tool, "render", "--input", str(foam), "--dim", "3", "--device", "cpu"]
    words += [
        "--threads",
        "1",
        "--antialias",
        "1",
        "--step",
        "1",
        "--smooth",
        "0",
        "--movie",
        "none",
    ]
    if opacity:
        words += ["--colours", colours, "--opacity", f"{LOW}: 0, {HIGH}: {opacity}"]
    else:
        words += ["--threshold", str(LOW), "--shading", "plain"]
    words += ["--overwrite", "-o", str(foam.parent / "%d.png"), "--frames", str(PICTURES)]

    def seconds(size: str) -> float:
        start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        subprocess.run([*words, "--size", size], check=True, capture_output=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start

    loading = seconds("1x1")
    return 1e3 * (seconds(f"{WIDTH}x{HEIGHT}") - loading) / PICTURES


def distance(side: int) -> float:
    """That of voroflip's camera."""
    slope, rise = math.tan(math.radians(ANGLE / 2)), math.radians(ELEVATION)
    turn = np.linspace(0, 2 * math.pi, 180, endpoint=False)
    y, z = side / math.sqrt(2) * np.sin(turn), np.array([[side / 2], [-side / 2]])
    up, back = z * math.cos(rise) + y * math.sin(rise), z * math.sin(rise) - y * math.cos(rise)
    return 1.03 * float(np.max(np.abs(up) + back * slope)) / slope


def make_volume(foam: Path, opacity: float | None) -> vtkRenderingCore.vtkVolume:
    values = np.load(foam)
    image = vtkCommonDataModel.vtkImageData(dimensions=values.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(values.ravel(), deep=True))
    mapper = vtkRenderingVolume.vtkFixedPointVolumeRayCastMapper(
        auto_adjust_sample_distances=False, sample_distance=1, number_of_threads=1
    )
    mapper.SetInputData(image)
    colours = vtkRenderingCore.vtkColorTransferFunction()
    for at, colour in COLOURS.items():
        colours.AddRGBPoint(at, *colour)
    opacities = vtkCommonDataModel.vtkPiecewiseFunction()
    opacities.AddSegment(LOW, 0, HIGH if opacity else LOW + 1, opacity or 1)
    look = vtkRenderingCore.vtkVolumeProperty(shade=True)
    look.SetColor(colours)
    look.SetScalarOpacity(opacities)
    look.SetInterpolationTypeToLinear()
    return vtkRenderingCore.vtkVolume(mapper=mapper, property=look)


def time_vtk(foam: Path, side: int, opacity: float | None) -> float:
    renderer = vtkRenderingCore.vtkRenderer()
    renderer.AddVolume(make_volume(foam, opacity))
    window = vtkRenderingCore.vtkRenderWindow(off_screen_rendering=True, multi_samples=0)
    window.AddRenderer(renderer)
    camera, middle = renderer.GetActiveCamera(), np.full(3, (side - 1) / 2)

    def draw(picture: int, width: int, height: int) -> float:
        turn, rise = math.radians(AZIMUTH + 360 * picture / PICTURES), math.radians(ELEVATION)
        back = np.array([math.sin(turn), -math.cos(turn), math.tan(rise)]) * math.cos(rise)
        camera.SetPosition(*(middle + distance(side) * back))
        camera.SetFocalPoint(*middle)
        camera.SetViewUp(0, 0, 1)
        camera.SetViewAngle(ANGLE)
        renderer.ResetCameraClippingRange()
        window.SetSize(width, height)
        start = time.process_time()
        window.Render()
        return time.process_time() - start

    draw(0, 16, 9)  # finds the gradients
    return 1e3 * sum(draw(picture, WIDTH, HEIGHT) for picture in range(PICTURES)) / PICTURES


def main() -> None:
    tool = sys.argv[1]
    side = int(sys.argv[2]) if len(sys.argv) > 2 else 512
    print("| Look | voroflip | VTK |\n| --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        foam = make_foam(tool, side, Path(folder))
        for name, opacity in LOOKS.items():
            ours = time_voroflip(tool, foam, opacity)
            theirs = time_vtk(foam, side, opacity)
            print(f"| {name} | {ours:.0f} | {theirs:.0f} |", flush=True)


if __name__ == "__main__":
    main()

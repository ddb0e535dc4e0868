"""Reads VTKHDF with VTK's own reader, which jobs/setup.sh installs. Its complaints fail a test."""

import sys

import numpy as np
import pytest
from conftest import ROOT

sys.path.append(str(ROOT / ".test-packages"))
pytest.importorskip("vtkmodules.vtkIOHDF", reason="VTK is missing; jobs/test.sh installs it")

from vtkmodules import vtkCommonCore, vtkCommonExecutionModel, vtkIOHDF  # noqa: E402
from vtkmodules.util.numpy_support import vtk_to_numpy  # noqa: E402


def lists(cells):
    """The points of each cell of a vtkCellArray."""
    if cells is None or cells.GetNumberOfCells() <= 0:  # -1 for the faces of an empty grid
        return []
    offsets = vtk_to_numpy(cells.GetOffsetsArray())
    assert offsets[0] == 0
    assert offsets[-1] == cells.GetNumberOfConnectivityIds()
    return np.split(vtk_to_numpy(cells.GetConnectivityArray()).copy(), offsets[1:-1])


class Block:
    """A copy of one data set at one step."""

    def __init__(self, data):
        count = data.GetNumberOfPoints()
        self.points = vtk_to_numpy(data.GetPoints().GetData()).copy() if count else np.zeros((0, 3))
        self.arrays = {
            group.GetArrayName(i): vtk_to_numpy(group.GetArray(i)).copy()
            for group in (data.GetPointData(), data.GetCellData())
            for i in range(group.GetNumberOfArrays())
        }
        self.has_normals = data.GetPointData().GetNormals() is not None
        if data.IsA("vtkPolyData"):
            self.cells = lists(data.GetVerts()) + lists(data.GetLines()) + lists(data.GetPolys())
        else:
            self.cells = lists(data.GetCells())
            faces = lists(data.GetPolyhedronFaces())
            owned = lists(data.GetPolyhedronFaceLocations())
            self.faces = [[faces[i] for i in numbers] for numbers in owned]
        assert len(self.cells) == data.GetNumberOfCells()


def read_steps(path, order=None):
    """The times, and for each step its blocks by name. A lone data set has the name None."""
    complaints = vtkCommonCore.vtkStringOutputWindow()
    vtkCommonCore.vtkOutputWindow.SetInstance(complaints)
    reader = vtkIOHDF.vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    key = vtkCommonExecutionModel.vtkStreamingDemandDrivenPipeline.TIME_STEPS()
    times = reader.GetOutputInformation(0).Get(key) or (0,)
    steps = {}
    for step in order or range(len(times)):
        reader.UpdateTimeStep(times[step])
        data = reader.GetOutputDataObject(0)
        assert not complaints.GetOutput()
        if data.IsA("vtkMultiBlockDataSet"):
            steps[step] = {
                data.GetMetaData(i).Get(data.NAME()): Block(data.GetBlock(i))
                for i in range(data.GetNumberOfBlocks())
            }
        else:
            steps[step] = {None: Block(data)}
    return list(times), [steps[step] for step in sorted(steps)]

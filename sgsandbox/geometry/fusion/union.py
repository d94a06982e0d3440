"""Exact unions, by the Manifold library."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
from manifold3d import ExecutionContext, Manifold, Mesh64, OpType

from sgsandbox.geometry.fusion.bodies import Body, ProgressCallback, portion
from sgsandbox.geometry.fusion.thickening import ClosedMeshes
from sgsandbox.geometry.meshes import unit_mesh
from sgsandbox.geometry.solids import Floats
from sgsandbox.geometry.topology import welded

WorkResult = TypeVar("WorkResult")


def united(batches: Iterable[ClosedMeshes], tolerance: float, progress: ProgressCallback) -> Body:
    """Slivers thinner than `tolerance` are smoothed away. A closed mesh has one colour."""
    operands = []
    for closed_meshes in batches:
        for vertices, colors in zip(closed_meshes.vertices, closed_meshes.colors, strict=True):
            progress(0)
            operands.append(
                Manifold(mesh_of(Body(vertices, closed_meshes.triangles, colors.repeat(len(closed_meshes.triangles)))))
            )
    return body_of(_evaluated(Manifold.batch_boolean(operands, OpType.Add), progress).simplify(tolerance))


def on_plate(body: Body, low: Floats, high: Floats, color: int, progress: ProgressCallback) -> Body:
    """The body joined to a box. What would stick out underneath is cut off."""
    cube = unit_mesh("cube")
    corners, rows = welded(cube.vertices)
    plate = Manifold(mesh_of(Body(np.where(corners < 0, low, high), rows[cube.triangles], np.full(12, color))))
    whole = _watched(lambda context: context.from_mesh(mesh_of(body)), portion(progress, 0, 0.4))
    if body.vertices[:, 2].min() < (0.9 * low + 0.1 * high)[2]:
        whole = whole.trim_by_plane((0, 0, 1), (low + high)[2] / 2)
    return body_of(_evaluated(whole + plate, portion(progress, 0.4, 1)))


def mesh_of(body: Body) -> Mesh64:
    """Manifold keeps the id of each run of triangles through every operation, so the id is the colour."""
    order = np.argsort(body.colors, kind="stable")
    colors, starts = np.unique(body.colors[order], return_index=True)
    return Mesh64(
        np.ascontiguousarray(body.vertices, float),
        body.triangles[order].astype(np.uint64),
        run_index=(3 * np.append(starts, len(order))).astype(np.uint64),
        run_original_id=(colors + 1).astype(np.uint32),
    )


def body_of(manifold: Manifold) -> Body:
    mesh = manifold.to_mesh64()
    starts = np.array(mesh.run_index, np.int64) // 3
    colors = np.repeat(np.array(mesh.run_original_id, np.int64) - 1, starts[1:] - starts[:-1])
    return Body(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int64), colors)


def _evaluated(manifold: Manifold, progress: ProgressCallback) -> Manifold:
    def evaluate(context: ExecutionContext) -> Manifold:
        watched = manifold.with_context(context)
        watched.status()
        return watched

    return _watched(evaluate, progress)


def _watched(work: Callable[[ExecutionContext], WorkResult], progress: ProgressCallback) -> WorkResult:
    """Works on another thread, so that this one can report progress and be cancelled."""
    context = ExecutionContext()
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work, context)
        try:
            while not wait([result], 0.2).done:
                progress(context.progress())
        finally:
            if not result.done():
                context.cancel()
    return result.result()

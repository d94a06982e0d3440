"""Files that take a film frame by frame, and hold none of it in memory."""

import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from fractions import Fraction
from itertools import count
from tempfile import TemporaryFile
from typing import BinaryIO

from PIL import GifImagePlugin, Image

from sgsandbox.export.image.capture import ImageCapture
from sgsandbox.export.image.quantizing import quantized
from sgsandbox.export.output import Output
from sgsandbox.files import file_set_in, naming, replacing
from sgsandbox.interrupts import Uninterrupted, import_whole
from sgsandbox.render.camera import Camera

# Renders and writes the next frame, given its camera and its recipe, and yields the fraction done.
FrameWriter = Callable[[Camera, Callable[[], str]], Iterator[float]]
_Encoder = Callable[[Image.Image], None]
_BT709 = 1  # FFmpeg's number for these primaries and this matrix
_SRGB_CURVE = 13


@contextmanager
def encode_mp4(stream: BinaryIO, size: tuple[int, int], fps: float) -> Iterator[_Encoder]:
    av = import_whole("av")
    container = av.open(stream, "w", format="mp4")
    try:
        with Uninterrupted():  # PyAV imports a native module here
            video = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), {"crf": "17"})
        video.width, video.height, video.pix_fmt = *size, "yuv420p"
        # Untagged, players guess the matrix from the size, and the colours shift.
        codec = video.codec_context
        codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB_CURVE

        def encode(picture: Image.Image) -> None:
            frame = av.VideoFrame.from_image(picture).reformat(format="yuv420p", dst_colorspace="ITU709")
            container.mux(video.encode(frame))

        yield encode
        container.mux(video.encode())
        container.close()
    finally:
        with suppress(av.FFmpegError, OSError):  # after a full disk, its error would hide the cause
            container.close()


@contextmanager
def encode_gif(stream: BinaryIO, size: tuple[int, int], fps: float) -> Iterator[_Encoder]:
    """Pillow's `save_all` would keep every frame until the last."""
    header, _ = GifImagePlugin.getheader(Image.new("P", size), info={"loop": 0})
    stream.writelines(header)
    # Delays are whole hundredths of a second. Rounding the ends of frames keeps the mean rate.
    delays = (round(100 * (number + 1) / fps) - round(100 * number / fps) for number in count())

    def encode(picture: Image.Image) -> None:
        stream.writelines(
            GifImagePlugin.getdata(quantized(picture), duration=10 * next(delays), include_color_table=True)
        )

    yield encode
    stream.write(b";")


@contextmanager
def _one_file(output: Output, capture: ImageCapture, order: Sequence[int]) -> Iterator[FrameWriter]:
    """A frame that is played again later waits on disk."""
    last_places = {frame: place for place, frame in enumerate(order)}
    kept: list[tuple[int, int]] = []  # by frame: where it starts, and its length
    place = 0
    with (
        replacing(output.path) as stream,
        output.format.load_writer()(stream, capture.size, output.fps) as encode,
        TemporaryFile(dir=output.path.parent) as waiting,
    ):

        def read(frame: int) -> Image.Image:
            start, length = kept[frame]
            waiting.seek(start)
            return Image.frombytes(capture.mode, capture.size, zlib.decompress(waiting.read(length)))

        def write_frame(camera: Camera, recipe: Callable[[], str]) -> Iterator[float]:
            nonlocal place
            frame, picture = len(kept), Image.new(capture.mode, capture.size)
            yield from capture.fill(picture, camera)
            while place < len(order) and order[place] == frame:
                encode(picture)
                place += 1
                yield 1.0
            packed = zlib.compress(picture.tobytes(), 1) if last_places[frame] >= place else b""
            kept.append((waiting.tell(), waiting.write(packed)))
            while place < len(order) and order[place] < frame:
                encode(read(order[place]))
                place += 1
                yield 1.0

        yield write_frame


@contextmanager
def _numbered_files(output: Output, capture: ImageCapture, order: Sequence[int]) -> Iterator[FrameWriter]:
    """They get their names only once the last is drawn, so a cancelled film leaves an earlier one whole."""
    write_picture, frames = output.format.load_writer(), count()
    numbers: dict[int, list[int]] = {}
    for number, frame in enumerate(order, 1):
        numbers.setdefault(frame, []).append(number)
    with file_set_in(output.path.parent) as files:

        def write_frame(camera: Camera, recipe: Callable[[], str]) -> Iterator[float]:
            with naming(output.path), TemporaryFile(dir=output.path.parent) as drawn:
                yield from write_picture(capture, camera, recipe, drawn)
                for number in numbers[next(frames)]:
                    drawn.seek(0)
                    with files.writing(output.frame_path(number)) as stream:
                        shutil.copyfileobj(drawn, stream)
                    yield 1.0

        yield write_frame


def open_frame_writer(
    output: Output, capture: ImageCapture, order: Sequence[int]
) -> AbstractContextManager[FrameWriter]:
    """Each frame is drawn once, in turn. `order` lists them as they are played: forward, then perhaps backward."""
    return (_numbered_files if output.format.is_sequence else _one_file)(output, capture, order)

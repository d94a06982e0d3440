"""Files that take a film frame by frame, and hold none of it in memory."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from fractions import Fraction
from itertools import count
from typing import BinaryIO

from PIL import GifImagePlugin, Image

from sgsandbox.export.image.capture import ImageCapture
from sgsandbox.export.image.quantizing import quantized
from sgsandbox.export.output import Output
from sgsandbox.files import file_set_in, replacing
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
def _one_file(output: Output, capture: ImageCapture) -> Iterator[FrameWriter]:
    with replacing(output.path) as stream, output.format.load_writer()(stream, capture.size, output.fps) as encode:

        def write_frame(camera: Camera, recipe: Callable[[], str]) -> Iterator[float]:
            picture = Image.new(capture.mode, capture.size)
            yield from capture.fill(picture, camera)
            encode(picture)

        yield write_frame


@contextmanager
def _numbered_files(output: Output, capture: ImageCapture) -> Iterator[FrameWriter]:
    """They get their names only once the last is drawn, so a cancelled film leaves an earlier one whole."""
    write_picture = output.format.load_writer()
    with file_set_in(output.path.parent) as files:
        numbers = count(1)

        def write_frame(camera: Camera, recipe: Callable[[], str]) -> Iterator[float]:
            with files.writing(output.frame_path(next(numbers))) as stream:
                yield from write_picture(capture, camera, recipe, stream)

        yield write_frame


def open_frame_writer(output: Output, capture: ImageCapture) -> AbstractContextManager[FrameWriter]:
    return (_numbered_files if output.format.is_sequence else _one_file)(output, capture)

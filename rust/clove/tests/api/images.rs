//! Images from the host's side.

use crate::*;
use ChannelOrder::*;
use ChannelType::*;
use ImageKind::*;

const BYTE: ImageFormat = ImageFormat { order: R, channel_type: UnsignedInt8 };

fn create_image(fixture: &Fixture, format: ImageFormat, kind: ImageKind, extent: [usize; 3]) -> Result<Memory> {
    Memory::image(&fixture.context, MemFlags::empty(), format, &ImageShape::new(kind, extent), None)
}

fn read_pixels(fixture: &Fixture, image: &Memory) -> Vec<u8> {
    let layout = image.layout().unwrap();
    let host = HostMemory::zeroed(layout.extent.iter().product::<usize>() * layout.format.pixel_size()).unwrap();
    fixture.queue.read_image(image, layout.area(), host.clone(), Pitches::default(), &[]).unwrap().wait().unwrap();
    host.to_vec()
}

#[test]
fn shapes_and_formats_are_checked() {
    let fixture = Fixture::new();
    for (kind, extent) in [(Image2d, [0, 1, 1]), (Image2d, [1 << 20, 1, 1]), (Image1d, [4, 2, 1])] {
        assert_error(create_image(&fixture, BYTE, kind, extent), Code::INVALID_IMAGE_SIZE, "extent");
    }
    let format = ImageFormat { order: Bgra, channel_type: Float };
    assert_error(create_image(&fixture, format, Image2d, [1; 3]), Code::INVALID_IMAGE_FORMAT_DESCRIPTOR, "Bgra");
    let pitched = |row_pitch, flags, host| {
        Memory::image(
            &fixture.context,
            flags,
            BYTE,
            &ImageShape { row_pitch, ..ImageShape::new(Image2d, [4, 2, 1]) },
            host,
        )
    };
    let host = || Some(HostMemory::zeroed(11).unwrap());
    assert_error(pitched(8, MemFlags::empty(), None), Code::INVALID_IMAGE_DESCRIPTOR, "none is given");
    assert_error(pitched(3, MemFlags::COPY_HOST_PTR, host()), Code::INVALID_IMAGE_DESCRIPTOR, "row pitch");
    assert_error(pitched(8, MemFlags::COPY_HOST_PTR, host()), Code::INVALID_VALUE, "host memory");
    assert_error(pitched(usize::MAX, MemFlags::USE_HOST_PTR, host()), Code::INVALID_IMAGE_SIZE, "at most");
}

#[test]
fn valid_formats_may_be_unsupported() {
    use clove::cl::*;
    let fixture = Fixture::new();
    for (order, channel_type, expected) in [
        (CL_sRGBA, CL_UNORM_INT8, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_ABGR, CL_SIGNED_INT8, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_DEPTH, CL_FLOAT, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_RGBA, CL_UNORM_INT_101010_2, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_Rx, CL_FLOAT, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_RGx, CL_UNORM_INT8, Code::IMAGE_FORMAT_NOT_SUPPORTED),
        (CL_sRGBA, CL_FLOAT, Code::INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (CL_R, CL_UNORM_INT_101010_2, Code::INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (1, CL_FLOAT, Code::INVALID_IMAGE_FORMAT_DESCRIPTOR),
    ] {
        let image =
            ImageFormat::from_cl(order, channel_type).and_then(|it| create_image(&fixture, it, Image2d, [1; 3]));
        assert_eq!(image.unwrap_err().code(), expected, "{order:#x}, {channel_type:#x}");
    }
    let formats = [(Rx, Float), (Rgx, UnormInt8), (Rgbx, UnormShort565)];
    assert_eq!(formats.map(|(order, channel_type)| ImageFormat { order, channel_type }.pixel_size()), [8, 3, 2]);
}

#[test]
fn host_pitches_are_applied() {
    let fixture = Fixture::new();
    for (kind, extent, expected) in [
        (Image2d, [2, 2, 1], vec![0, 1, 4, 5]),
        (Image1dArray, [2, 2, 1], vec![0, 1, 12, 13]),
        (Image2dArray, [1, 2, 2], vec![0, 4, 12, 16]),
        (Image3d, [2, 1, 2], vec![0, 1, 12, 13]),
    ] {
        let (shape, host) =
            (ImageShape { kind, extent, row_pitch: 4, slice_pitch: 12 }, HostMemory::from_vec(generate_bytes(24)));
        for flags in [MemFlags::COPY_HOST_PTR, MemFlags::USE_HOST_PTR] {
            assert_eq!(
                read_pixels(
                    &fixture,
                    &Memory::image(&fixture.context, flags, BYTE, &shape, Some(host.clone())).unwrap()
                ),
                expected
            );
        }
        let image = create_image(&fixture, BYTE, kind, extent).unwrap();
        fixture
            .queue
            .write_image(&image, image.layout().unwrap().area(), host, Pitches { row: 4, slice: 12 }, &[])
            .unwrap();
        assert_eq!(read_pixels(&fixture, &image), expected);
    }
}

#[test]
fn pixels_are_copied_between_image_kinds_and_buffers() {
    let fixture = Fixture::new();
    let (buffer, result) = (fixture.create_buffer_from(generate_bytes(8)), fixture.create_buffer(5));
    let (array, volume) = (
        create_image(&fixture, BYTE, Image1dArray, [3, 2, 1]).unwrap(),
        create_image(&fixture, BYTE, Image3d, [3; 3]).unwrap(),
    );
    let square = |origin| Area { origin, region: [2, 2, 1] };
    fixture.queue.copy_buffer_to_image(&buffer, 2, &array, array.layout().unwrap().area(), &[]).unwrap();
    fixture.queue.copy_image(&array, square([1, 0, 0]), &volume, [0, 1, 2], &[]).unwrap();
    fixture.queue.copy_image_to_buffer(&volume, square([0, 1, 2]), &result, 1, &[]).unwrap();
    assert_eq!(fixture.read_bytes(&result), [0, 3, 4, 6, 7]);

    let mapping = fixture.queue.map_image(&volume, MapFlags::READ, square([0, 1, 2]), &[]).unwrap();
    mapping.event.wait().unwrap();
    assert_eq!((mapping.row_pitch, mapping.slice_pitch, mapping.bytes.to_vec::<u8>()), (3, 9, vec![3, 4, 0, 6, 7]));
    assert_eq!(read_pixels(&fixture, &buffer.image_of_buffer(MemFlags::empty(), BYTE, 6).unwrap()), generate_bytes(6));

    assert_error(
        fixture.queue.copy_image(&array, square([2, 0, 0]), &volume, [0; 3], &[]),
        Code::INVALID_VALUE,
        "not inside",
    );
    assert_error(
        fixture.queue.copy_image(&volume, square([0; 3]), &volume, [1, 1, 0], &[]),
        Code::MEM_COPY_OVERLAP,
        "overlap",
    );
    assert_error(fixture.queue.fill(&volume, &[0], 0, 1, &[]), Code::INVALID_MEM_OBJECT, "an image is given");
    let other = create_image(&fixture, ImageFormat { order: Rgba, ..BYTE }, Image2d, [2, 2, 1]).unwrap();
    assert_error(
        fixture.queue.copy_image(&array, square([0; 3]), &other, [0; 3], &[]),
        Code::IMAGE_FORMAT_MISMATCH,
        "cannot be copied",
    );
}

#[test]
fn fill_colors_are_converted() {
    let fixture = Fixture::on_cpu();
    let floats = [1.0f32, 0.5, -2.0, 0.25].map(f32::to_bits);
    let integers = [300, -300i32 as u32, 7, 0];
    for (order, channel_type, color, pixel) in [
        (Bgra, UnormInt8, floats, vec![0, 128, 255, 64]),
        (Argb, SnormInt8, floats, vec![32, 127, 64, 0x80]),
        (Ra, HalfFloat, floats, vec![0, 0x3c, 0, 0x34]),
        (Luminance, Float, floats, vec![0, 0, 0x80, 0x3f]),
        (Rgb, UnormShort565, floats, vec![0, 0xfc]),
        (Rgba, SignedInt8, integers, vec![127, 0x80, 7, 0]),
        (Rg, UnsignedInt16, integers, vec![44, 1, 255, 255]),
    ] {
        let image = create_image(&fixture, ImageFormat { order, channel_type }, Image2d, [2, 2, 1]).unwrap();
        fixture.queue.fill_image(&image, color, Area { origin: [1, 0, 0], region: [1, 2, 1] }, &[]).unwrap();
        assert_eq!(
            read_pixels(&fixture, &image),
            [vec![0; pixel.len()], pixel].concat().repeat(2),
            "{order:?} {channel_type:?}"
        );
    }
}

#[test]
fn images_are_coherent_between_kernels_and_transfers() {
    let fixture = Fixture::new();
    let other = Queue::new(&fixture.context, fixture.queue.device(), QueueFlags::empty()).unwrap();
    let kernel = fixture.build_kernel(
        "kernel void k(read_only image2d_t from, write_only image2d_t to) {
            int2 at = (int2)(get_global_id(0), 1);
            write_imageui(to, at, read_imageui(from, CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, at) + 100);
        }",
    );
    for row_pitch in [0, 5] {
        let shape = ImageShape { row_pitch, ..ImageShape::new(Image2d, [3, 2, 1]) };
        let [from, to] = [1u8, 2].map(|value| {
            let host = Some(HostMemory::from_vec(vec![value; 10]));
            Memory::image(&fixture.context, MemFlags::USE_HOST_PTR, BYTE, &shape, host).unwrap()
        });
        let first = fixture.launch(&kernel, &[Arg::Memory(&from), Arg::Memory(&to)], 1);
        other.launch(&kernel, &NdRange::new(&[2]), &[first]).unwrap().wait().unwrap();
        assert_eq!(read_pixels(&fixture, &to), [2, 2, 2, 101, 101, 2]);
        fixture.queue.fill_image(&from, [7; 4], Area { origin: [0; 3], region: [1, 2, 1] }, &[]).unwrap();
        fixture.queue.fill_image(&to, [9; 4], Area { origin: [2, 0, 0], region: [1, 2, 1] }, &[]).unwrap();
        fixture.launch(&kernel, &[], 1);
        assert_eq!(read_pixels(&fixture, &to), [2, 2, 9, 107, 101, 9]);
    }
}

#[test]
fn kernels_read_every_kind_of_image() {
    let fixture = Fixture::new();
    let kernel = fixture.build_kernel(
        "kernel void k(global int* out, image1d_t a, image1d_buffer_t b, image2d_array_t c, image3d_t d) {
            int4 at = (int4)(1, 0, 1, 0);
            vstore4((int4)(read_imageui(a, 1).x, read_imageui(b, 2).x, read_imageui(c, at).x, read_imageui(d, at).x), 0, out);
        }",
    );
    let [line, layers, volume] =
        [(Image1d, [4, 1, 1]), (Image2dArray, [2; 3]), (Image3d, [3; 3])].map(|(kind, extent)| {
            let host = Some(HostMemory::from_vec(generate_bytes(27)));
            Memory::image(&fixture.context, MemFlags::COPY_HOST_PTR, BYTE, &ImageShape::new(kind, extent), host)
                .unwrap()
        });
    let (out, texels) = (
        fixture.create_buffer(16),
        fixture.create_buffer_from(generate_bytes(8)).image_of_buffer(MemFlags::empty(), BYTE, 8).unwrap(),
    );
    fixture.launch(&kernel, &[&out, &line, &texels, &layers, &volume].map(Arg::Memory), 1);
    assert_eq!(fixture.read_ints(&out), [1, 2, 5, 10]);
}

#[test]
fn kernels_write_every_layer() {
    let fixture = Fixture::new();
    let kernel = fixture.build_kernel(
        "kernel void k(write_only image1d_array_t rows, write_only image2d_array_t planes) {
            write_imageui(rows, (int2)(0, 1), 7);
            write_imageui(planes, (int4)(1, 0, 1, 0), 8);
        }",
    );
    let images = [(Image1dArray, [2, 2, 1]), (Image2dArray, [2, 1, 2])]
        .map(|(kind, extent)| create_image(&fixture, BYTE, kind, extent).unwrap());
    fixture.launch(&kernel, &images.each_ref().map(Arg::Memory), 1);
    assert_eq!(images.map(|image| read_pixels(&fixture, &image)), [[0, 0, 7, 0], [0, 0, 0, 8]]);
}

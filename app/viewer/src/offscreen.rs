//! Runs and renders egui frames without a window.

use eframe::egui::{Context, Pos2, RawInput, Rect, Ui, vec2};
use eframe::egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use image::RgbaImage;

use crate::Error;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Sizes, scrolling and selections each take a frame to settle.
const FRAMES: u32 = 5;

fn graphics(cause: impl std::fmt::Display) -> Error {
    Error::Graphics(cause.to_string())
}

/// `size` is in pixels, and `scale` in pixels to a point.
pub fn render(
    ctx: &Context,
    size: [u32; 2],
    scale: f32,
    mut draw: impl FnMut(&mut Ui),
) -> Result<RgbaImage, Error> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
        .map_err(|_| graphics("no graphics adapter was found"))?;
    let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(graphics)?;
    let mut renderer =
        Renderer::new(&device, FORMAT, RendererOptions { dithering: false, ..Default::default() });

    let mut shapes = Vec::new();
    for frame in 0..FRAMES {
        let screen_rect =
            Some(Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32) / scale));
        let mut input = RawInput {
            screen_rect,
            time: Some(frame.into()),
            max_texture_side: Some(8192),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        let mut output = ctx.run_ui(input, &mut draw);
        for (id, images) in output.textures_delta.set.drain() {
            images.iter().for_each(|image| renderer.update_texture(&device, &queue, id, image));
        }
        output.textures_delta.free.clear();
        shapes = output.shapes;
    }

    let extent = wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: extent,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let (meshes, screen) = (
        ctx.tessellate(shapes, scale),
        ScreenDescriptor { size_in_pixels: size, pixels_per_point: scale },
    );
    let mut encoder = device.create_command_encoder(&Default::default());
    let uploads = renderer.update_buffers(&device, &queue, &mut encoder, &meshes, &screen);
    let view = &target.create_view(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view,
        resolve_target: None,
        depth_slice: None,
        ops: Default::default(),
    };
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);

    let pitch = (4 * size[0]).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("picture"),
        size: u64::from(pitch) * u64::from(size[1]),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        extent,
    );
    queue.submit(uploads.into_iter().chain([encoder.finish()]));
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(graphics)?;
    let padded = buffer.get_mapped_range(..).map_err(graphics)?;
    let rows: Vec<_> =
        padded.chunks(pitch as usize).map(|row| &row[..4 * size[0] as usize]).collect();
    RgbaImage::from_raw(size[0], size[1], rows.concat())
        .ok_or_else(|| graphics("the picture came back in part"))
}

//! Writing a drawing as a PDF of one page. It handles only what a drawing holds: paths in plain colours, one
//! clipping rectangle, and images.

use std::io::Read;

use flate2::Compression;
use flate2::read::ZlibEncoder;
use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};
use resvg::tiny_skia::{PathSegment, Point, Transform};
use resvg::usvg::{Group, Node, Paint, Path, Tree};

use super::drawing::Placed;

/// The bytes of a PDF with the shapes of `tree`, and with the `images` over them. The images' places are in units of
/// `scale` points.
pub fn page(tree: &Tree, images: &[Placed], scale: f32) -> Vec<u8> {
    let (width, height) = (tree.size().width(), tree.size().height());
    let mut content = Content::new();
    // A PDF's y axis points up, and an SVG's points down.
    content
        .save_state()
        .transform([1.0, 0.0, 0.0, -1.0, 0.0, height])
        .set_line_join(LineJoinStyle::RoundJoin);
    draw_group(&mut content, tree.root());
    content.restore_state();

    let mut next = Ref::new(1);
    let [catalogue, pages, page, stream] = std::array::from_fn(|_| next.bump());
    let mut pdf = Pdf::new();
    let mut objects = Vec::new();
    for Placed { image, corner, size } in images {
        let (name, id) = (format!("Image{}", objects.len()), next.bump());
        let pixels = deflated(image);
        let mut object = pdf.image_xobject(id, &pixels);
        object.width(image.width() as i32).height(image.height() as i32).bits_per_component(8);
        object.filter(Filter::FlateDecode);
        object.color_space().device_rgb();
        let [[x, y], [across, down]] = [corner, size].map(|units| units.map(|part| scale * part as f32));
        content.save_state().transform([across, 0.0, 0.0, down, x, height - y - down]);
        content.x_object(Name(name.as_bytes())).restore_state();
        objects.push((name, id));
    }
    pdf.catalog(catalogue).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut only_page = pdf.page(page);
    only_page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(stream);
    only_page.resources().x_objects().pairs(objects.iter().map(|(name, id)| (Name(name.as_bytes()), *id)));
    only_page.finish();
    pdf.stream(stream, &deflated(&content.finish())).filter(Filter::FlateDecode);
    pdf.finish()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    ZlibEncoder::new(bytes, Compression::default())
        .read_to_end(&mut packed)
        .expect("memory cannot fail to be read");
    packed
}

fn draw_group(content: &mut Content, group: &Group) {
    let Transform { sx, ky, kx, sy, tx, ty } = group.transform();
    content.save_state().transform([sx, ky, kx, sy, tx, ty]);
    if let Some(frame) = group.clip_path().and_then(|clip| clip.root().bounding_box()) {
        content.rect(frame.x(), frame.y(), frame.width(), frame.height()).clip_nonzero().end_path();
    }
    for node in group.children() {
        match node {
            Node::Group(inner) => draw_group(content, inner),
            Node::Text(text) => draw_group(content, text.flattened()),
            Node::Path(path) => draw_path(content, path),
            Node::Image(_) => {}
        }
    }
    content.restore_state();
}

fn draw_path(content: &mut Content, path: &Path) {
    if let Some(fill) = path.fill() {
        let [red, green, blue] = on_white(fill.paint(), fill.opacity().get());
        trace(content.set_fill_rgb(red, green, blue), path).fill_nonzero();
    }
    if let Some(stroke) = path.stroke() {
        let [red, green, blue] = on_white(stroke.paint(), stroke.opacity().get());
        content.set_stroke_rgb(red, green, blue).set_line_width(stroke.width().get());
        content.set_dash_pattern(stroke.dasharray().unwrap_or_default().iter().copied(), 0.0);
        trace(content, path).stroke();
    }
}

/// The colour that `paint` has over white paper. Journals often refuse real transparency.
fn on_white(paint: &Paint, opacity: f32) -> [f32; 3] {
    let Paint::Color(colour) = paint else { return [0.0; 3] };
    [colour.red, colour.green, colour.blue].map(|part| 1.0 - opacity * (1.0 - f32::from(part) / 255.0))
}

fn trace<'a>(content: &'a mut Content, path: &Path) -> &'a mut Content {
    let mut at = Point::zero();
    for segment in path.data().segments() {
        at = match segment {
            PathSegment::MoveTo(to) => {
                content.move_to(to.x, to.y);
                to
            }
            PathSegment::LineTo(to) => {
                content.line_to(to.x, to.y);
                to
            }
            // PDF has only cubic curves. The one that equals a quadratic has its control points two thirds of the way
            // from each end to the quadratic's.
            PathSegment::QuadTo(control, to) => {
                let [[x1, y1], [x2, y2]] =
                    [at, to].map(|end| [(end.x + 2.0 * control.x) / 3.0, (end.y + 2.0 * control.y) / 3.0]);
                content.cubic_to(x1, y1, x2, y2, to.x, to.y);
                to
            }
            PathSegment::CubicTo(first, second, to) => {
                content.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y);
                to
            }
            PathSegment::Close => {
                content.close_path();
                at
            }
        };
    }
    content
}

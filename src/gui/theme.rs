//! The window's colours, fonts and spacing.

use std::sync::Arc;

use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme, Ui, vec2,
};

use crate::figures::{FONTS, Ink};

pub const BODY: f32 = 13.0;
pub const SMALL: f32 = 11.0;

/// The colours of one theme, named by their use.
pub struct Palette {
    /// The background behind the cards.
    pub page: Color32,
    /// The background of cards, bars and the sidebar.
    pub panel: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    /// The colour of text on a background of `accent`.
    pub on_accent: Color32,
    /// The blue of selections and primary buttons.
    pub accent: Color32,
    /// The green of the objective's reconstruction term.
    pub fit: Color32,
    /// The orange of the objective's sparsity penalty, which warnings use too.
    pub penalty: Color32,
    /// The purple of the objective's encoder term.
    pub encoder: Color32,
    /// The vermilion of errors and unsafe ranges.
    pub error: Color32,
    is_dark: bool,
}

const fn rgb(code: u32) -> Color32 {
    Color32::from_rgb((code >> 16) as u8, (code >> 8) as u8, code as u8)
}

const fn ink(ink: Ink, is_dark: bool) -> Color32 {
    let [red, green, blue] = ink.rgb(is_dark);
    Color32::from_rgb(red, green, blue)
}

/// The colour of a missing pixel, in either theme.
pub const HOLE: Color32 = rgb(0xd55e00);

const DARK: Palette = Palette::new(true, [0x111317, 0x1a1d23, 0x2c303a, 0x0b1620]);
const LIGHT: Palette = Palette::new(false, [0xf1f3f7, 0xffffff, 0xd9dde5, 0xffffff]);

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    const fn new(is_dark: bool, [page, panel, border, on_accent]: [u32; 4]) -> Self {
        Self {
            page: rgb(page),
            panel: rgb(panel),
            border: rgb(border),
            text: ink(Ink::Text, is_dark),
            weak: ink(Ink::Grey, is_dark),
            on_accent: rgb(on_accent),
            accent: ink(Ink::Blue, is_dark),
            fit: ink(Ink::Green, is_dark),
            penalty: ink(Ink::Orange, is_dark),
            encoder: ink(Ink::Purple, is_dark),
            error: ink(Ink::Vermilion, is_dark),
            is_dark,
        }
    }

    pub fn ink(&self, which: Ink) -> Color32 {
        ink(which, self.is_dark)
    }
}

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn formula(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("formula".into()))
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(Theme::Dark);
    for (theme, palette) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        context.style_mut_of(theme, |style| apply(style, palette));
    }
}

/// Returns the bundled fonts, which make the window look the same everywhere. eframe loads the system's fonts
/// in the background, as a fallback for any letters in the user's text that these lack.
fn fonts() -> FontDefinitions {
    let files = ["regular", "strong", "formula"].into_iter().zip(FONTS);
    let mut fonts = FontDefinitions::empty();
    fonts
        .font_data
        .extend(files.map(|(name, bytes)| (name.to_owned(), Arc::new(FontData::from_static(bytes)))));
    let families = [
        (FontFamily::Proportional, ["regular", "formula"]),
        (FontFamily::Monospace, ["regular", "formula"]),
        (strong(BODY).family, ["strong", "formula"]),
        (formula(BODY).family, ["formula", "regular"]),
    ];
    fonts.families.extend(families.map(|(family, names)| (family, names.map(str::to_owned).to_vec())));
    fonts
}

fn apply(style: &mut egui::Style, palette: &Palette) {
    let sizes = [(TextStyle::Body, BODY), (TextStyle::Button, BODY), (TextStyle::Small, SMALL)];
    style.text_styles.extend(sizes.map(|(text_style, size)| (text_style, regular(size))));
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(7.0, 7.0);
    spacing.button_padding = vec2(10.0, 5.0);
    spacing.interact_size.y = 26.0;
    spacing.slider_rail_height = 4.0;
    spacing.tooltip_width = 320.0;
    spacing.icon_width = 15.0;
    spacing.window_margin = 16.into();
    spacing.menu_margin = 8.into();

    let visuals = &mut style.visuals;
    let border = Stroke::new(1.0, palette.border);
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.extreme_bg_color = palette.page;
    visuals.window_stroke = border;
    visuals.weak_text_color = Some(palette.weak);
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.35);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    let widgets = &mut visuals.widgets;
    let lifted = palette.panel.lerp_to_gamma(palette.border, 0.6);
    let states = [
        (&mut widgets.noninteractive, palette.panel, palette.border),
        (&mut widgets.inactive, palette.panel, palette.border),
        (&mut widgets.open, lifted, palette.border),
        (&mut widgets.hovered, lifted, palette.weak),
        (&mut widgets.active, palette.border, palette.accent),
    ];
    for (state, fill, outline) in states {
        state.weak_bg_fill = fill;
        state.bg_fill = palette.border;
        state.bg_stroke = Stroke::new(1.0, outline);
        state.fg_stroke = Stroke::new(1.5, palette.text);
        state.corner_radius = 5.into();
        state.expansion = 0.0;
    }
}

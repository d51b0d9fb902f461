use ratatui::crossterm::event::{MouseButton, MouseEventKind};

use super::{Ui, shop};

#[test]
fn my_code_takes_the_time_of_what_it_calls() {
    Ui::new(shop::profile())
        .keys("3m")
        .shows(&["[my code]", "950 samples"])
        .is_on(&["73.7%", "73.7%", "total"])
        .lacks("sumBy")
        .keys("m")
        .shows(&["sumBy"]);
}

#[test]
fn the_picker_chooses_and_toggles_threads() {
    Ui::new(shop::profile())
        .keys("t")
        .shows(&["[x]", "5.0%", "worker 1"])
        .keys("G ⎋")
        .shows(&["[1/2 threads]", "950 samples"])
        .keys("tG\n")
        .shows(&["100%", "resize"])
        .lacks("property-order")
        .keys("5")
        .shows(&["No deopts pass the filters"])
        .keys("x")
        .shows(&["wrong map"]);
}

#[test]
fn focus_makes_a_function_the_whole() {
    Ui::new(shop::profile())
        .keys("3f")
        .shows(&["[in total]", "700 samples"])
        .is_on(&["100%", "total"])
        .keys("f")
        .shows(&["1000 samples"]);
}

#[test]
fn a_measure_becomes_the_range_of_every_view() {
    Ui::new(shop::profile())
        .keys("8")
        .is_on(&["200 ms", "loading"])
        .keys("\n3")
        .shows(&["200 samples"])
        .is_on(&["100%", "parse"])
        .keys("2")
        .lacks("total")
        .keys("8⎋")
        .shows(&["1000 samples"]);
}

#[test]
fn keys_stretch_a_range() {
    Ui::new(shop::profile())
        .keys("8G hh h")
        .shows(&["Hottest in the range"])
        .shows(&["100%", "resize"])
        .lacks("total");
}

#[test]
fn dragging_on_the_strip_chooses_a_range() {
    Ui::new(shop::profile())
        .keys("3")
        .mouse(MouseEventKind::Down(MouseButton::Left), 50, 2)
        .mouse(MouseEventKind::Drag(MouseButton::Left), 30, 5)
        .mouse(MouseEventKind::Up(MouseButton::Left), 30, 5)
        .is_on(&["100%", "total"])
        .lacks("parse");
}

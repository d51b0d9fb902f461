//! Calls JavaScript from Rust and Rust from JavaScript, under limits.

use std::time::Duration;

use tickscope_engine::{Engine, Error, Options, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut engine = Engine::new(
        Options {
            heap_limit: 64 << 20,
            ..Options::default()
        },
        &[],
    )?;

    let total = engine.run(|js| {
        let tax = js.function(|_, arguments| match arguments {
            [Value::Number(price)] => Ok((price * 0.25).into()),
            _ => Err(Error::Message("tax takes one number".to_owned())),
        });
        let global = js.global();
        js.set(&global, "tax", &tax)?;
        let total = js.evaluate(
            "total.js",
            "(...prices) => prices.reduce((sum, price) => sum + price + tax(price), 0)",
        )?;
        js.call(&total, &Value::Undefined, &[8.0.into(), 12.0.into()])
    })?;
    assert_eq!(total, Value::Number(25.0));

    let endless = engine.run_for(Duration::from_millis(20), |js| {
        js.evaluate("endless.js", "for (;;);")
    });
    assert_eq!(endless, Err(Error::TimeLimit));

    println!("the total is {total:?}, and the endless loop was stopped");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}

print(Math.round(0.49999999999999994), Math.round(-2.5), 1 / Math.round(-0.2), 1 / Math.ceil(-0.5));
// expect: 0 -2 -Infinity -Infinity
print(1 / Math.max(-0, 0), 1 / Math.min(0, -0), Math.max(1, NaN, 3), Math.hypot(NaN, Infinity));
// expect: Infinity -Infinity NaN Infinity
// The last digit of each is the one that V8 gives.
print(Math.sinh(0.7), Math.cosh(3.3), Math.tanh(0.3), Math.log10(7), Math.asinh(1.5), Math.exp(1));
// expect: 0.7585837018395334 13.574761044029561 0.2913126124515909 0.8450980400142568 1.1947632172871094 2.718281828459045
print(Math.sumPrecise([1e308, 0.1, 1e308, -1e308, -1e308]), 1 / Math.sumPrecise([]));
// expect: 0.1 -Infinity
print(Math.f16round(1.00048828125000022), Math.f16round(65520)); // expect: 1.0009765625 Infinity
print(Math.cos(8.645), Math.log(26.360979220083923), Math.atan2(1e21, -89.29), Math.cbrt(2.5));
// expect: -0.711069676107621 3.2718848568989634 1.5707963267948966 1.3572088082974532
print(Math.log1p(0.10554), Math.log1p(2.4803), 0.05766386678442359 ** 2);
// expect: 0.1003339033835349 1.247118496967334 0.00332512153253175

// Ties round away from zero, and near-ties by their exact value.
print((0.5).toFixed(0), (2.5).toFixed(0), (-1.125).toFixed(2), (1.005).toFixed(2), (-0.001).toFixed(1));
// expect: 1 3 -1.13 1.00 -0.0
print((25).toPrecision(1), (9.995).toPrecision(3), (0.00000123).toPrecision(2), (999.9).toPrecision(3));
// expect: 3e+1 9.99 0.0000012 1.00e+3
print((12500).toExponential(1), (0).toExponential(2), (1e21).toFixed(2));
// expect: 1.3e+4 0.00e+0 1e+21
print((255.5).toString(16), (0.1).toString(3), (-(2 ** 70)).toString(36));
// expect: ff.8 0.0022002200220022002200220022002201 -6x5kxtvuwik000
print((1234567.8915).toLocaleString(), (0.256).toLocaleString("en-US", { style: "percent" }));
// expect: 1,234,567.892 26%
print((5).toLocaleString("en-US", { minimumFractionDigits: 2 }), (-12345678901234567890n).toLocaleString());
// expect: 5.00 -12,345,678,901,234,567,890
print(parseInt("  -0x1fz"), parseInt("zz", 36), parseInt(1e21), parseInt("9007199254740993"));
// expect: -31 1295 1 9007199254740992
print(parseFloat("1.5e+"), parseFloat("-.5e1x"), parseFloat("Infinityx"), parseFloat("."));
// expect: 1.5 -5 Infinity NaN

throw new RangeError("only once");

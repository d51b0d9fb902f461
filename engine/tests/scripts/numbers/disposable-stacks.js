const stack = new DisposableStack();
stack.use({ [Symbol.dispose]: () => print("resource") });
stack.adopt("first", (name) => {
  throw name;
});
stack.defer(() => {
  throw "second";
});
try {
  stack.move().dispose();
} catch (error) {
  print(error.name, error.error, error.suppressed, stack.disposed);
}

const asyncStack = new AsyncDisposableStack();
asyncStack.defer(() => print("later"));
asyncStack.defer(() => Promise.reject("failed"));
asyncStack.disposeAsync().catch((reason) => print(reason));
print("sooner");
// expect: resource
// expect: SuppressedError first second true
// expect: sooner
// expect: later
// expect: failed

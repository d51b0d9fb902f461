print("slow starts");
await null;
print("slow ends");

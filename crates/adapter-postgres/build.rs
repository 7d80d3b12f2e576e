fn main() {
    // The migrations are embedded, and Cargo would not notice a new file by itself.
    println!("cargo::rerun-if-changed=../../migrations");
}

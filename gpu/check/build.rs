fn main() {
    ganzoo_link::libtorch();
}

use sycl::prelude::*;
pub(crate) fn on_each(body: impl Fn(&Queue) -> sycl::Result<()>) {
    let devices = Device::all().unwrap();
    for device in devices.iter().filter(|device| device.backend() == Backend::OpenCl) {
        println!("{device:?}");
        body(&Queue::with_device(device).unwrap()).unwrap();
    }
}

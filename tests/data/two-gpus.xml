<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log>
	<driver_version>550.54.15</driver_version>
	<cuda_version>12.4</cuda_version>
	<attached_gpus>2</attached_gpus>
	<gpu id="00000000:17:00.0">
		<product_name>NVIDIA A40</product_name>
		<uuid>GPU-0a0a0a0a-0000-4000-8000-000000000000</uuid>
		<fb_memory_usage><total>46068 MiB</total><reserved>628 MiB</reserved><used>30210 MiB</used><free>15230 MiB</free></fb_memory_usage>
		<utilization><gpu_util>88 %</gpu_util></utilization>
		<temperature><gpu_temp>67 C</gpu_temp></temperature>
		<gpu_power_readings><power_draw>251.37 W</power_draw></gpu_power_readings>
		<processes>
			<process_info><pid>4242</pid><type>C</type><process_name>python</process_name><used_memory>30200 MiB</used_memory></process_info>
		</processes>
	</gpu>
	<gpu id="00000000:65:00.0">
		<product_name>NVIDIA A40</product_name>
		<uuid>GPU-1b1b1b1b-0000-4000-8000-000000000001</uuid>
		<fb_memory_usage><total>46068 MiB</total><reserved>628 MiB</reserved><used>4 MiB</used><free>45436 MiB</free></fb_memory_usage>
		<utilization><gpu_util>0 %</gpu_util></utilization>
		<temperature><gpu_temp>29 C</gpu_temp></temperature>
		<gpu_power_readings><power_draw>21.50 W</power_draw></gpu_power_readings>
	</gpu>
</nvidia_smi_log>
